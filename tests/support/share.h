// Compiling takes most of a test's time, so the kernel programs are dealt into 16 shares, and a run
// adds one share to what it always runs. TEST_SHARE names it with a hexadecimal digit, or is "all".
#pragma once

#include "runtime/plan/plan.h"

enum { SHARE_COUNT = 16, ALL_SHARES = -1 };

// Which share this run takes. The default is 0.
int present_share(void);

// For things that take turns instead, so that each is in one of every `turns` shares.
bool has_turn(int number, int turns);

// The program decides, so tests that have one in common take it or leave it together.
bool is_in_share(const plan *steps);
