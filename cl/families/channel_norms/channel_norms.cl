// The kernels of batch norm, group norm and their gradients. Each operator has three stages:
//
//   sum     adds up terms along a part of each channel, and leaves a record of the sums in scratch
//   merge   turns the records of a norm group into its summary, which it leaves with each channel
//   write   computes each result from its element and a few coefficients of its channel
//
// Only the merge knows of norm groups, and it touches no element. So the stages that move the data
// are the same for both norms, and may cut a tensor wherever its layout suggests.
//
// whole_channels runs all stages in one launch, for problems with enough norm groups to fill the
// device, and finds x in the cache when it writes. split_channels has a launch for each stage.
#include "cl/families/channel_norms/channel_norms.h"

#define MAIN_OUTPUT RESULT
#include "cl/families/channel_norms/tiles.cl"

// The three things that are summed. The forward formula leaves out the last.
typedef struct {
    floats deviation;
    floats product; // Of the deviation with itself, or with dy.
    floats dy;
} sums;

// The lines of a record. Only a forward record has a center and a count.
enum { DEVIATIONS, PRODUCTS, GRADIENTS, PART_CENTER = GRADIENTS, PART_COUNT };

// What the deviations of a tile are measured from, and in what unit.
typedef struct {
    floats center, scale;
} basis;

// What a tile's results are computed from, beside the elements.
typedef struct {
    floats center, scale, gain, offset, slope;
} coefficients;

// The operator's functions, in the order in which they are called. It also defines IS_FORWARD, as 1
// if its center is only a first estimate that the sum stage must improve.
INLINE basis basis_at(cursor at);
INLINE sums terms(cursor at, basis from);

// Stores the summary of the norm group at the cursor, which also points to its mean and rstd. In
// batch norm each of a tile's channels is a norm group. A team that is left over is not real.
COLLECTIVE void merge_group(cursor at, bool is_real, const work_split *split,
                            local packed_pair *exchange);
INLINE coefficients coefficients_at(cursor at, const work_split *split);
INLINE floats result(cursor at, coefficients of);

// Writes the outputs that have an element for each channel, if this team owns the tile.
COLLECTIVE void end_tile(cursor at, bool is_owner, const work_split *split,
                         local packed_pair *exchange);

INLINE sums zero_sums(void) {
    return (sums){(floats)(0), (floats)(0), (floats)(0)};
}

INLINE sums add_sums(sums a, sums b) {
    return (sums){a.deviation + b.deviation, a.product + b.product, a.dy + b.dy};
}

// A work-item takes this many vectors at once, so that it has four loads in flight.
enum { BATCH = IS_FORWARD ? 4 : 2 };

INLINE sums two_terms(cursor at, index column, basis from) {
    return add_sums(terms(at_column(at, column), from),
                    terms(at_column(at, column + TEAM_STEP), from));
}

// A batch is added as a tree, so that the additions do not wait for each other. A ragged run ends
// with a vector that steps back, of which only the new lanes count.
INLINE sums sum_block(cursor at, block columns, basis from) {
    sums total = zero_sums();
    index last = columns.end - STEP;
    index column = columns.begin + member() * STEP;
    NO_UNROLL
    for (; column + (BATCH - 1) * TEAM_STEP <= last; column += BATCH * TEAM_STEP) {
        sums batch = two_terms(at, column, from);
        if (BATCH == 4)
            batch = add_sums(batch, two_terms(at, column + 2 * TEAM_STEP, from));
        total = add_sums(total, batch);
    }
    NO_UNROLL
    for (; column <= last; column += TEAM_STEP)
        total = add_sums(total, terms(at_column(at, column), from));
    if (!WALKS_RUNS || column == columns.end)
        return total;
    sums tail = terms(at_column(at, last), from);
    ints is_new = lane_numbers() >= (int)(column - last);
    floats zero = 0;
    return add_sums(total, (sums){is_new ? tail.deviation : zero, is_new ? tail.product : zero,
                                  is_new ? tail.dy : zero});
}

// A work-item's own sums over some steps of each tile. The blocks' sums form short chains, and
// those are added with compensation, so the error does not grow with the length.
INLINE void sum_steps(cursor at, int tiles, range steps, const basis *bases, sums *totals) {
    enum { BLOCKS_IN_CHAIN = 16 };
    sums recent[TILES_AT_ONCE];
    EACH_TILE(i, tiles) {
        totals[i] = recent[i] = zero_sums();
    }
    for (index step = steps.begin, blocks = 1; step < steps.end; blocks++) {
        block next = block_at(at, step, min(steps.end - step, (index)SUMMED_STEPS * TEAM));
        cursor run = at_run(at, next.run);
        EACH_TILE(i, tiles) {
            recent[i] = add_sums(recent[i], sum_block(at_tile(run, i * TILE), next, bases[i]));
            if (blocks % BLOCKS_IN_CHAIN == 0) {
                carry(&totals[i].deviation, &recent[i].deviation);
                carry(&totals[i].product, &recent[i].product);
                carry(&totals[i].dy, &recent[i].dy);
            }
        }
        step += next.steps;
    }
    EACH_TILE(i, tiles) {
        totals[i] = add_sums(totals[i], recent[i]);
    }
}

// Sums over the team, and over the lanes if they are of one channel.
COLLECTIVE pair sum_over_team(pair mine, local packed_pair *exchange) {
    return reduce_team(SUM, LANES_ARE_ROWS ? mine : reduce_lanes(SUM, mine), exchange);
}

INLINE float elements_in(cursor at, range steps) {
    return (float)(column_of_step(at, steps.end) - column_of_step(at, steps.begin));
}

// Leaves a record for a part of each tile. A team without tiles gets no steps either.
COLLECTIVE void sum_tiles(cursor at, int tiles, range steps, index part, const work_split *split,
                          local packed_pair *exchange) {
    basis bases[TILES_AT_ONCE];
    sums totals[TILES_AT_ONCE];
    block first = block_at(at, steps.begin, 1);
    EACH_TILE(i, tiles) {
        bases[i] = (basis){(floats)(0), (floats)(0)};
        if (steps.begin < steps.end)
            bases[i] = basis_at(at_column(at_tile(at_run(at, first.run), i * TILE), first.begin));
    }
#if IS_FORWARD
    range quarter = {steps.begin, steps.begin + divide_up(steps.end - steps.begin, 4)};
    sum_steps(at, tiles, quarter, bases, totals);
    float share = 1 / elements_in(at, quarter);
    EACH_TILE(i, tiles) {
        floats sum = sum_over_team((pair){totals[i].deviation, 0}, exchange).first;
        floats center = bases[i].center + sum * share;
        bases[i].center = if_finite(center, center, bases[i].center);
    }
#endif
    sum_steps(at, tiles, steps, bases, totals);
    EACH_TILE(i, tiles) {
        pair total = sum_over_team((pair){totals[i].deviation, totals[i].product}, exchange);
#if IS_FORWARD
        pair rest = {bases[i].center, (floats)(elements_in(at, steps))};
#else
        pair rest = sum_over_team((pair){totals[i].dy, 0}, exchange);
#endif
        if (tiles > 0 && member() == 0) {
            floats record[RECORD_LINES] = {total.first, total.second, rest.first, rest.second};
            EACH(entry, RECORD_LINES) {
                store_line(at_tile(at, i * TILE), line_of(part, entry), true, record[entry], split);
            }
        }
    }
}

// For merge_group. A norm group's records are numbered through its channels and then its parts.
INLINE index record_count(cursor at, bool is_real, const work_split *split) {
    return is_real ? group_channels(at) * (index)split->summed_parts : 0;
}

INLINE floats load_record(cursor at, index record, int entry, const work_split *split) {
    at.row_number += record % group_channels(at);
    return load_line(at, line_of(record / group_channels(at), entry), !GROUPED, split);
}

// Also for merge_group: leaves the summary with each of the norm group's channels.
INLINE void store_summary(cursor at, const floats *summary, const work_split *split) {
    for (index channel = member(); channel < group_channels(at); channel += TEAM)
        EACH(line, SUMMARY_LINES) {
            store_line(below(at, channel), line, !GROUPED, summary[line], split);
        }
}

// A team's member computes a batch before it stores any of it, since a GPU cannot move a load ahead
// of a store that may be to the same tensor. A ragged run's last vector overlaps the one before, so
// it is computed first and stored last.
INLINE void write_block(cursor at, block columns, coefficients of) {
    index last = columns.end - STEP;
    bool is_ragged = WALKS_RUNS && (columns.end - columns.begin) % STEP != 0;
    floats tail = is_ragged ? result(at_column(at, last), of) : (floats)(0);
    index column = columns.begin + member() * STEP;
    at.streaming = STREAMING;
    NO_UNROLL
    for (; !IS_LONE && column + (BATCH - 1) * TEAM_STEP <= last; column += BATCH * TEAM_STEP) {
        floats results[BATCH];
        EACH(i, BATCH) {
            results[i] = result(at_column(at, column + i * TEAM_STEP), of);
        }
        EACH(i, BATCH) {
            store(at_column(at, column + i * TEAM_STEP), RESULT, results[i]);
        }
    }
    NO_UNROLL
    for (; column <= last; column += TEAM_STEP)
        store(at_column(at, column), RESULT, result(at_column(at, column), of));
    at.streaming = false;
    if (is_ragged)
        store(at_column(at, last), RESULT, tail);
}

INLINE void write_tiles(cursor at, int tiles, range steps, const work_split *split) {
    if (steps.begin >= steps.end || !has(at, RESULT))
        return;
    coefficients each[TILES_AT_ONCE];
    EACH_TILE(i, tiles) {
        each[i] = coefficients_at(at_tile(at, i * TILE), split);
    }
    for (index step = steps.begin; step < steps.end;) {
        block next = block_at(at, step, min(steps.end - step, (index)WRITTEN_STEPS * TEAM));
        cursor run = at_run(at, next.run);
        EACH_TILE(i, tiles) {
            write_block(at_tile(run, i * TILE), next, each[i]);
        }
        step += next.steps;
    }
}

// What a work-group takes: one part of a span of channels, in one image.
typedef struct {
    index image, span, part;
} task;

INLINE task task_of_group(const work_split *split) {
    index outer = (index)get_group_id(0) / (index)split->spans;
    return (task){outer / (index)split->parts, (index)get_group_id(0) % (index)split->spans,
                  outer % (index)split->parts};
}

// One of the ranges of `each` that a length is cut into.
INLINE range cut_from(index length, index number, long each) {
    return (range){number * (index)each, min((number + 1) * (index)each, length)};
}

// A work-group goes through its span in turns, in which each team takes its tiles. A lone work-item
// takes long runs one after another, which is their order in memory.
INLINE int tiles_in_turn(cursor at) {
    return !LANES_ARE_ROWS && steps_per_run(at) > SUMMED_STEPS ? 1 : TILES_AT_ONCE;
}

INLINE int turn_channels(cursor at) {
    return TEAMS * tiles_in_turn(at) * TILE;
}

// What a team takes in a turn. One that is left over has no tiles and no steps, but must still
// reach the barriers.
typedef struct {
    index channel, tiles;
    index begin, end; // Its steps.
} turn;

INLINE turn turn_at(cursor at, range channels, index part, const work_split *split) {
    index first = channels.begin + team_in_group() * TILE;
    range steps = cut_from(step_count(at), part, split->part_length);
    index tiles = min(divide_up(channels.end - first, TILE), (index)tiles_in_turn(at));
    bool is_real = first < channels.end;
    return (turn){is_real ? first : channels.begin, is_real ? tiles : 0, steps.begin,
                  is_real ? steps.end : steps.begin};
}

// Each stage takes a cursor at the first channel of its task's image.
COLLECTIVE void sum_stage(cursor at, task mine, const work_split *split,
                          local packed_pair *exchange) {
    range left = cut_from(split->summed_parts > 0 ? channel_count(at) : 0, mine.span, split->span);
    for (; left.begin < left.end; left.begin += turn_channels(at)) {
        turn now = turn_at(at, left, mine.part, split);
        sum_tiles(at_tile(at, now.channel), (int)now.tiles, (range){now.begin, now.end}, mine.part,
                  split, exchange);
        synchronize();
    }
}

// Here the span is whole norm groups. One without channels counts as having one.
COLLECTIVE void merge_stage(cursor at, task mine, const work_split *split,
                            local packed_pair *exchange) {
    enum { AT_ONCE = GROUPED ? 1 : TILE };
    range left = cut_from(is_training(at) ? (index)at.scalars->groups : 0, mine.span,
                          (index)split->span / max(group_channels(at), (index)1));
    for (; left.begin < left.end; left.begin += TEAMS * AT_ONCE) {
        bool is_real = left.begin + team_in_group() * AT_ONCE < left.end;
        index group = left.begin + (is_real ? team_in_group() * AT_ONCE : 0);
        cursor its = at_tile(at, group * group_channels(at));
        if (GROUPED) {
            its.row[MEAN] += group * at.scalars->mean_stride * (long)sizeof(float);
            its.row[RSTD] += group * at.scalars->rstd_stride * (long)sizeof(float);
        }
        merge_group(its, is_real, split, exchange);
        synchronize();
    }
}

COLLECTIVE void write_stage(cursor at, task mine, bool ends_tiles, const work_split *split,
                            local packed_pair *exchange) {
    range left = cut_from(channel_count(at), mine.span, split->span);
    for (; left.begin < left.end; left.begin += turn_channels(at)) {
        turn now = turn_at(at, left, mine.part, split);
        write_tiles(at_tile(at, now.channel), (int)now.tiles, (range){now.begin, now.end}, split);
        EACH_TILE(i, now.tiles) {
            end_tile(at_tile(at, now.channel + i * TILE), ends_tiles && now.tiles > 0, split,
                     exchange);
        }
        synchronize();
    }
}

#ifdef KERNEL_whole_channels
// With several images, a channel's outputs need other work-groups' records. So a launch of
// split_channels_write follows, with no steps.
KERNEL(whole_channels) {
    DECLARE_EXCHANGE;
    task mine = task_of_group(&split);
    cursor at = at_image(ORIGIN, mine.image, &split);
    sum_stage(at, mine, &split, exchange);
    merge_stage(at, mine, &split, exchange);
    write_stage(at, mine, image_count(at) == 1, &split, exchange);
}
#endif

#ifdef KERNEL_split_channels_sum
KERNEL(split_channels_sum) {
    DECLARE_EXCHANGE;
    task mine = task_of_group(&split);
    cursor at = at_image(ORIGIN, mine.image, &split);
    sum_stage(at, mine, &split, exchange);
}
#endif

#ifdef KERNEL_split_channels_merge
KERNEL(split_channels_merge) {
    DECLARE_EXCHANGE;
    task mine = task_of_group(&split);
    cursor at = at_image(ORIGIN, mine.image, &split);
    merge_stage(at, mine, &split, exchange);
}
#endif

#ifdef KERNEL_split_channels_write
KERNEL(split_channels_write) {
    DECLARE_EXCHANGE;
    task mine = task_of_group(&split);
    cursor at = at_image(ORIGIN, mine.image, &split);
    write_stage(at, mine, mine.image == 0 && mine.part == 0, &split, exchange);
}
#endif
