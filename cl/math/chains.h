// How long sums stay accurate. A chain is terms that are added one after another. Its rounding
// error grows with its length, by up to a quarter of a rounding for each term if they are equal. So
// a sum is cut into chains that each start from zero.
#pragma once

enum { SHORTEST_CHAIN = 32 };

// The longest chain in a sum of so many terms that keeps the bound in docs/operators.md.
#define CHAIN_LENGTH(terms) ((terms) < 256 ? (int)SHORTEST_CHAIN : (terms) < 1024 ? 64 : 128)

// Up to this many terms, the chains' results can be added in one more chain. A longer sum has to
// compensate those additions.
enum { MOST_UNCOMPENSATED_TERMS = 8192 };
