// Reductions over the lanes of a vector, and over a team: the TEAM work-items that work on one row.
// They take pairs, since two reductions at once cost a team no more barriers than one.
//
// A work-group holds one team or several, so that short rows fill it too. A team's members are
// consecutive work-items, unless the host defines INTERLEAVED: then consecutive work-items belong
// to consecutive teams.
#include "cl/core/vectors.cl"

// A few roundings of a mean, as a fraction of it.
#define MEAN_ROUNDING 0x1p-21F

typedef struct {
    floats first, second;
} pair;

INLINE pair zero_pair(void) {
    return (pair){(floats)(0), (floats)(0)};
}

INLINE pair add_pairs(pair a, pair b) {
    return (pair){a.first + b.first, a.second + b.second};
}

// Keeps the lanes from `begin` up to `end`, and zeroes the rest.
INLINE pair keep_lanes(pair terms, int begin, int end) {
    ints kept = lane_numbers() >= begin && lane_numbers() < end;
    return (pair){kept ? terms.first : (floats)(0), kept ? terms.second : (floats)(0)};
}

// The kinds of reduction. A kernel passes one as a constant.
enum {
    SUM,
    AVERAGE,
    GREATEST_NUMBER, // Of the first entries, in one instruction. It passes over NaN.
    GREATEST,        // Likewise, but NaN is the greatest.
    FIRST_GREATEST   // Likewise, with its index as the bits of the second entry.
};

INLINE bool is_sum(int kind) {
    return kind == SUM || kind == AVERAGE;
}

// What a reduction of nothing gives.
INLINE pair identity_of(int kind) {
    return is_sum(kind) ? zero_pair() : (pair){(floats)(-INFINITY), as_floats((uints)(UINT_MAX))};
}

INLINE pair combine(int kind, pair a, pair b) {
    if (is_sum(kind))
        return add_pairs(a, b);
    if (kind == GREATEST_NUMBER)
        return (pair){b.first > a.first ? b.first : a.first, a.second};
    if (kind == GREATEST)
        return (pair){greater(a.first, b.first), a.second};
    ints is_nan = b.first != b.first;
    ints ties = (a.first == b.first) | (is_nan & (a.first != a.first));
    ints wins = ties ? as_uints(b.second) < as_uints(a.second) : (b.first > a.first) | is_nan;
    return (pair){wins ? b.first : a.first, wins ? b.second : a.second};
}

INLINE float sum_lanes(floats lanes) {
#if WIDTH == 16
    float8 eight = lanes.lo + lanes.hi;
#elif WIDTH == 8
    float8 eight = lanes;
#endif
#if WIDTH >= 8
    float4 four = eight.lo + eight.hi;
#elif WIDTH == 4
    float4 four = lanes;
#endif
#if WIDTH >= 4
    return (four.x + four.z) + (four.y + four.w);
#elif WIDTH == 2
    return lanes.x + lanes.y;
#else
    return lanes;
#endif
}

INLINE floats rotate_lanes(floats lanes, int by) {
    return as_floats(lanes_from(as_uints(lanes), as_uints(lanes), by));
}

// Gives every lane the reduction of all lanes.
INLINE pair reduce_lanes(int kind, pair lanes) {
    if (is_sum(kind))
        return (pair){(floats)(sum_lanes(lanes.first)), (floats)(sum_lanes(lanes.second))};
    UNROLL
    for (int by = WIDTH / 2; by > 0; by /= 2)
        lanes = combine(kind, lanes,
                        (pair){rotate_lanes(lanes.first, by), rotate_lanes(lanes.second, by)});
    return lanes;
}

// Combines a vector whose first `seen` lanes are in `so_far` already. Only a sum must skip those.
INLINE pair combine_overlapping(int kind, pair so_far, pair terms, int seen) {
    return combine(kind, so_far, is_sum(kind) ? keep_lanes(terms, seen, WIDTH) : terms);
}

#ifndef TEAM
#define TEAM 1
#endif
#ifndef INTERLEAVED
#define INTERLEAVED 0
#endif
// An operator widens this if a member reads an element that another may later overwrite.
#ifndef TEAM_FENCE
#define TEAM_FENCE CLK_LOCAL_MEM_FENCE
#endif
enum { TEAMS = GROUP_SIZE / TEAM };

INLINE int member(void) {
    return INTERLEAVED ? (int)get_local_id(0) / TEAMS : (int)get_local_id(0) % TEAM;
}

INLINE int team_in_group(void) {
    return INTERLEAVED ? (int)get_local_id(0) % TEAMS : (int)get_local_id(0) / TEAM;
}

INLINE index team_number(void) {
    return (index)get_group_id(0) * TEAMS + team_in_group();
}

// A team reduces in two stages, and so needs only two barriers: GATHERERS members, about the square
// root of TEAM, each combine some values, and then every member combines their results.
enum { GATHERERS = TEAM >= 128 ? 16 : TEAM >= 32 ? 8 : TEAM >= 8 ? 4 : 1 };

// What a member passes to its team. That is one lane of a pair, unless each lane has its own row.
#if LANES_ARE_ROWS && WIDTH > 1 && TEAM > 1
#if WIDTH == 2
typedef float4 packed_pair;
#elif WIDTH == 4
typedef float8 packed_pair;
#else
typedef float16 packed_pair;
#endif

INLINE packed_pair pack_pair(pair lanes) {
    return (packed_pair)(lanes.first, lanes.second);
}
#else
typedef float2 packed_pair;

INLINE packed_pair pack_pair(pair lanes) {
    return (float2)(first_lane(lanes.first), first_lane(lanes.second));
}
#endif

INLINE pair unpack_pair(packed_pair packed) {
    return (pair){(floats)(packed.lo), (floats)(packed.hi)};
}

INLINE packed_pair combine_packed(int kind, packed_pair a, packed_pair b) {
    return is_sum(kind) ? a + b : pack_pair(combine(kind, unpack_pair(a), unpack_pair(b)));
}

// Declares `exchange`, the local memory for reduce_team, which only a kernel's body may do.
#if TEAM == 1
#define DECLARE_EXCHANGE local packed_pair *exchange = 0
#else
#define DECLARE_EXCHANGE local packed_pair exchange[GROUP_SIZE + TEAMS * GATHERERS]
#endif

// Gives every member the reduction over the team. Where the lanes run along a row, they must all be
// equal. Each stage has its own memory, so the next call needs no barrier first.
COLLECTIVE pair reduce_team(int kind, pair mine, local packed_pair *exchange) {
#if TEAM == 1
    return mine;
#else
    local packed_pair *all = exchange + team_in_group() * TEAM;
    local packed_pair *gathered = exchange + GROUP_SIZE + team_in_group() * GATHERERS;
    all[member()] = pack_pair(mine);
    barrier(TEAM_FENCE);
    if (member() < GATHERERS) {
        packed_pair some = all[member()];
        UNROLL
        for (int i = GATHERERS; i < TEAM; i += GATHERERS)
            some = combine_packed(kind, some, all[member() + i]);
        gathered[member()] = some;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    packed_pair total = gathered[0];
    UNROLL
    for (int i = 1; i < GATHERERS; i++)
        total = combine_packed(kind, total, gathered[i]);
    return unpack_pair(total);
#endif
}
