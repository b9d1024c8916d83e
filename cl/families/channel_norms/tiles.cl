// How the norms of images walk their tensors and their scratch.
//
// A tile is a row tile: the channels in one vector. That is a single one where the lanes run along
// the positions, as in NCHW, and WIDTH where they run across the channels, as in channels-last. A
// step is one vector of a tile. On a GPU a team takes one tile, and its members take the steps in
// turn. On a CPU a lone work-item takes up to TILES_AT_ONCE tiles, a block of steps at a time, so
// that it moves through memory nearly in order. Beside the usual options, the host defines:
//
//   GROUPED        1 for group norm, and 0 for batch norm
//   TILES_AT_ONCE  1 unless the work-group is a lone work-item
//   RAGGED_TILES   whether an image's last tile may have fewer than WIDTH channels
//   PREFETCH       whether to ask for the inputs ahead of time
#include "cl/core/strided.cl"
#include "cl/math/sums.cl"

#define IS_LONE (GROUP_SIZE == 1)

enum { TILE = LANES_ARE_ROWS ? WIDTH : 1, IMAGE_SLOT = INNER_ROW - 1 };

// From one of a work-item's vectors to its next, in columns.
enum { TEAM_STEP = TEAM * STEP };

// The steps that each member takes in a block. Where a lone work-item goes across the channels, the
// steps of a block lie far apart, and a CPU's prefetcher follows only a few such streams.
enum {
    SUMMED_STEPS = IS_LONE && LANES_ARE_ROWS ? 8 : 64,
    WRITTEN_STEPS = IS_LONE && LANES_ARE_ROWS ? 4 : 4096
};

#if TILES_AT_ONCE == 1
#define EACH_TILE(i, tiles) EACH(i, 1)
#else
#define EACH_TILE(i, tiles) for (int i = 0; i < (tiles); i++)
#endif

// Lets a work-group's items see what the others have left in scratch.
COLLECTIVE void synchronize(void) {
    if (!IS_LONE)
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE index channel_count(cursor at) {
    return extent_of(at, INNER_ROW);
}

INLINE index image_count(cursor at) {
    return GROUPED ? extent_of(at, IMAGE_SLOT) : 1;
}

INLINE index group_channels(cursor at) {
    return GROUPED ? (index)at.scalars->group_channels : 1;
}

// The elements in a norm group.
INLINE float group_elements(cursor at) {
    return (float)(group_channels(at) * column_count(at));
}

INLINE bool is_training(cursor at) {
    return GROUPED || at.scalars->training;
}

INLINE cursor at_image(cursor origin, index image, const work_split *split) {
    if (!GROUPED)
        return origin;
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        origin.row[t] += image * byte_stride_of(origin, t, IMAGE_SLOT);
    origin.scratch += image * (SUMMARY_LINES + RECORD_LINES * split->summed_parts) * split->pitch *
                      (long)sizeof(float);
    return origin;
}

// The tile that starts some channels further on. A cursor's row_number is its channel.
INLINE cursor at_tile(cursor at, index channels) {
    cursor tile = below(at, channels);
    if (RAGGED_TILES)
        tile.lanes = (int)min(channel_count(at) - tile.row_number, (index)WIDTH);
    return tile;
}

// A lone work-item whose lanes run along the positions walks one run of the innermost column axis
// at a time, which saves a division for each address. A run need not be whole vectors: its last
// step also takes the remainder. All others see the columns as one run of whole vectors.
#if IS_LONE && !LANES_ARE_ROWS && WIDTH > 1
#define WALKS_RUNS 1
#else
#define WALKS_RUNS 0
#endif

INLINE index run_length(cursor at) {
    return WALKS_RUNS ? extent_of(at, INNER_COLUMN) : column_count(at);
}

INLINE index steps_per_run(cursor at) {
    return max(run_length(at) / STEP, (index)1);
}

INLINE index step_count(cursor at) {
    return column_count(at) / max(run_length(at), (index)1) * steps_per_run(at);
}

INLINE index column_of_step(cursor at, index step) {
    if (!WALKS_RUNS)
        return step * STEP;
    return step / steps_per_run(at) * run_length(at) + step % steps_per_run(at) * STEP;
}

// Consecutive steps within one run.
typedef struct {
    index run, steps;
    index begin, end; // Its columns, from the run's start.
} block;

// The block that starts at a step, and has at most `most` steps.
INLINE block block_at(cursor at, index step, index most) {
    if (!WALKS_RUNS)
        return (block){0, most, step * STEP, (step + most) * STEP};
    index run = step / steps_per_run(at);
    index first = step - run * steps_per_run(at);
    index steps = min(most, steps_per_run(at) - first);
    index end = first + steps == steps_per_run(at) ? run_length(at) : (first + steps) * STEP;
    return (block){run, steps, first * STEP, end};
}

INLINE cursor at_run(cursor at, index run) {
#if WALKS_RUNS
    UNROLL
    for (int t = 0; t < TENSOR_COUNT; t++)
        at.row[t] += (long)elements_along_columns(at, t, run * run_length(at)) * size_of(t);
#endif
    return at;
}

// Loads a tensor that has all the axes, and prefetches what a lone work-item reads a little later.
INLINE floats load_element(cursor at, int tensor) {
    enum { LEAST_BYTES = 2048 };
    long block_bytes = LANES_ARE_ROWS ? SUMMED_STEPS * byte_stride_of(at, tensor, INNER_COLUMN) : 0;
    if (PREFETCH && spacing_of(tensor) == DENSE)
        prefetch_line(address(at, tensor) + max(block_bytes, (long)LEAST_BYTES));
    return load(at, tensor);
}

INLINE global float *in_scratch(cursor at, long line, const work_split *split) {
    return (global float *)at.scratch + line * split->pitch + at.row_number;
}

// These move a line's value for each of a tile's channels, or else for the cursor's channel alone.
INLINE floats load_line(cursor at, long line, bool whole_tile, const work_split *split) {
    global float *place = in_scratch(at, line, split);
    if (!LANES_ARE_ROWS || !whole_tile)
        return *place;
    return decode(OCELLUS_F32, load_adjacent(sizeof(float), (global char *)place));
}

INLINE void store_line(cursor at, long line, bool whole_tile, floats value,
                       const work_split *split) {
    global float *place = in_scratch(at, line, split);
    if (!LANES_ARE_ROWS || !whole_tile)
        *place = first_lane(value);
    else
        store_adjacent(sizeof(float), (global char *)place, encode(OCELLUS_F32, value));
}

// The line of an entry of a part's record.
INLINE long line_of(index part, int entry) {
    return SUMMARY_LINES + RECORD_LINES * (long)part + entry;
}

// Where the mean or the rstd of a channel's norm group lies, for a cursor in the same image.
INLINE global float *statistic_of(cursor at, int tensor, index channel) {
    long stride = tensor == MEAN ? at.scalars->mean_stride : at.scalars->rstd_stride;
    return (global float *)at.row[tensor] + channel / group_channels(at) * stride;
}

// The mean or the rstd for each of a tile's channels.
INLINE floats load_statistic(cursor at, int tensor) {
    if (!GROUPED)
        return load(at, tensor);
    if (!LANES_ARE_ROWS)
        return *statistic_of(at, tensor, at.row_number);
    float each[WIDTH];
    EACH(lane, WIDTH) {
        each[lane] = *statistic_of(at, tensor, at.row_number + min(lane, at.lanes - 1));
    }
    return load_vector(private, float, each);
}
