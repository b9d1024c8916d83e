// A team walks along its part of a row, a tile at a time. Each member holds HELD consecutive
// vectors of the tile. A result is the sum of what lies before it in its vector, in its member's
// vectors, in the team's tile, and before the tile. Only the last is a long chain, and it is
// compensated.
//
// If rows are too few to fill the device, they are cut into parts. A first launch then leaves each
// part's sum in scratch, and a team starts from those before its own.
//
// The host defines HELD, TEAM and IS_FLOAT. If the lanes are rows, TEAM is 1.
#include "cl/ops/cumulative_sum.h"

#define MAIN_OUTPUT Y
#include "cl/core/strided.cl"
#include "cl/math/sums.cl"

// Integers are added without a sign, which wraps.
#if IS_FLOAT
#define lane_sum float
#define load_terms load
#define store_sums store
#else
#define lane_sum lane_bits
#define load_terms load_bits
#define store_sums store_bits
#endif
typedef VECTOR(lane_sum) sums;

enum { TILE = TEAM * HELD * STEP };

// Its value is total + recent.
typedef struct {
    sums total, recent;
} running_sum;

INLINE void add_to(running_sum *sum, sums term) {
    sum->recent += term;
#if IS_FLOAT
    carry(&sum->total, &sum->recent);
#endif
}

// Gives each lane the sum up to it along the row, in log2(STEP) steps.
INLINE sums scan_lanes(sums lanes) {
    lane_sum zero = 0;
#ifdef AVX512
    // With known zeros, LLVM would move the lanes by vexpandps, which is slow.
    zero = (lane_sum)opaque((floats)(0)).s0;
#endif
    UNROLL
    for (int by = 1; by < STEP; by *= 2) {
        lane_sum each[WIDTH];
        lane_sum moved[WIDTH];
        store_vector(private, lane_sum, each, lanes);
        EACH(lane, WIDTH) {
            moved[lane] = lane < by ? zero : each[(lane - by) & (WIDTH - 1)];
        }
        lanes += load_vector(private, lane_sum, moved);
    }
    return lanes;
}

// Gives each lane the last that belongs to its row.
INLINE sums last_of_row(sums lanes) {
    lane_sum each[WIDTH];
    store_vector(private, lane_sum, each, lanes);
    return LANES_ARE_ROWS ? lanes : (sums)(each[WIDTH - 1]);
}

// Each of a team's gatherers scans the values of some members. Their sum follows them in local
// memory, which also puts the next gatherer's into another bank.
enum { GATHERED = TEAM / GATHERERS, TEAM_WORDS = TEAM + GATHERERS };

#if TEAM == 1
#define DECLARE_SHARED local lane_sum *shared = 0
#else
#define DECLARE_SHARED local lane_sum shared[TEAMS * TEAM_WORDS]
#endif

typedef struct {
    sums before, all;
} team_sums;

INLINE void wait_for_team(void) {
#if TEAM > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// The sum of the earlier members' values, and of all. The team must wait before it calls this
// again.
COLLECTIVE team_sums scan_team(sums mine, local lane_sum *shared) {
#if TEAM == 1
    return (team_sums){(sums)(0), mine};
#else
    local lane_sum *ours = shared + team_in_group() * TEAM_WORDS;
    int gatherer = member() / GATHERED;
    ours[member() + gatherer] = first_lane(mine);
    wait_for_team();
    if (member() < GATHERERS) {
        local lane_sum *some = ours + member() * (GATHERED + 1);
        lane_sum sum = 0;
        EACH(i, GATHERED) {
            lane_sum value = some[i];
            some[i] = sum;
            sum += value;
        }
        some[GATHERED] = sum;
    }
    wait_for_team();
    lane_sum before = 0;
    lane_sum all = 0;
    EACH(i, GATHERERS) {
        before = i == gatherer ? all : before;
        all += ours[i * (GATHERED + 1) + GATHERED];
    }
    return (team_sums){(sums)(before + ours[member() + gatherer]), (sums)(all)};
#endif
}

typedef struct {
    cursor row;
    index number, part, tiles;
    range columns; // Empty for a team past the last task, which still has to reach the barriers.
} task;

// Neighbouring tasks have the same part of neighbouring row tiles.
INLINE task task_at(cursor origin, work_split split, index number) {
    index tiles = count_row_tiles(origin);
    index part = number / tiles;
    cursor row = at_row_tile(origin, number - part * tiles);
    index begin = part < split.parts ? part * (index)split.part_length : column_count(origin);
    return (task){row, number, part < split.parts ? part : 0, tiles,
                  (range){begin, min(begin + (index)split.part_length, column_count(origin))}};
}

INLINE cursor at_step(cursor row, index column) {
    return LANES_ARE_ROWS ? at_column(row, column) : at_vector(row, column);
}

// Lanes past the row's end have other values than zero, but those reach no result.
INLINE sums terms_at(task t, index column) {
    return column < t.columns.end ? load_terms(at_step(t.row, column), X) : (sums)(0);
}

INLINE global lane_sum *sum_of_task(task t, index number) {
    return (global lane_sum *)t.row.scratch + (long)number * WIDTH;
}

COLLECTIVE void sum_part(task t, local lane_sum *shared) {
    running_sum sum = {(sums)(0), (sums)(0)};
    for (index first = t.columns.begin + member() * STEP; first < t.columns.end; first += TILE) {
        sums some = 0;
        EACH(i, HELD) {
            some += terms_at(t, first + i * TEAM * STEP);
        }
        add_to(&sum, some);
    }
    sums all = scan_team(last_of_row(scan_lanes(sum.total + sum.recent)), shared).all;
    if (member() == 0 && t.columns.begin < t.columns.end)
        store_vector(global, lane_sum, sum_of_task(t, t.number), all);
}

COLLECTIVE sums sum_earlier_parts(task t, local lane_sum *shared) {
    running_sum sum = {(sums)(0), (sums)(0)};
    for (index back = 1 + member(); back <= t.part; back += TEAM)
        add_to(&sum, load_vector(global, lane_sum, sum_of_task(t, t.number - back * t.tiles)));
    sums all = scan_team(sum.total + sum.recent, shared).all;
    wait_for_team();
    return all;
}

COLLECTIVE void scan_part(task t, work_split split, local lane_sum *shared) {
    running_sum sum = {(sums)(0), (sums)(0)};
    if (split.parts > 1)
        sum.total = sum_earlier_parts(t, shared);
    for (index done = 0; done < (index)split.part_length; done += TILE) {
        index first = t.columns.begin + done + member() * HELD * STEP;
        sums held[HELD];
        EACH(i, HELD) {
            held[i] = scan_lanes(terms_at(t, first + i * STEP));
        }
        EACH(i, HELD - 1) {
            held[i + 1] += last_of_row(held[i]);
        }
        team_sums team = scan_team(last_of_row(held[HELD - 1]), shared);
        EACH(i, HELD) {
            if (first + i * STEP < t.columns.end)
                store_sums(at_step(t.row, first + i * STEP), Y,
                           sum.total + (sum.recent + team.before + held[i]));
        }
        add_to(&sum, team.all);
        wait_for_team();
    }
}

#define SCAN_TASKS                                                                                 \
    DECLARE_SHARED;                                                                                \
    index count = TEAM == 1 ? (index)split.tasks_per_item : 1;                                     \
    for (index i = 0; i < count; i++)                                                              \
    scan_part(task_at(ORIGIN, split, team_number() * count + i), split, shared)

#ifdef KERNEL_sum_parts
KERNEL(sum_parts) {
    DECLARE_SHARED;
    sum_part(task_at(ORIGIN, split, team_number()), shared);
}
#endif

#ifdef KERNEL_item_per_row
// For CPUs: a team of one, with wide vectors.
KERNEL(item_per_row) {
    SCAN_TASKS;
}
#endif

#ifdef KERNEL_group_per_row
// For GPUs.
KERNEL(group_per_row) {
    SCAN_TASKS;
}
#endif

#ifdef KERNEL_across_rows
// For rows that lie side by side in memory: each lane has its own.
KERNEL(across_rows) {
    SCAN_TASKS;
}
#endif

#ifdef KERNEL_plain
// For any problem: a team of one, with one lane.
KERNEL(plain) {
    SCAN_TASKS;
}
#endif
