// The variants of every operator whose kernel includes cl/families/rows/rows.cl.
#pragma once

#include "ops/families/tunables.h"

extern const variant *const row_variants[];

// The rest is for operators that build their own variants on these.

extern const variant item_per_row, pipeline_rows, lane_per_row, group_per_row, interleaved_teams,
    split_rows, plain_rows;

// The variants that end such an operator's list.
#define ROW_VARIANTS                                                                               \
    &pipeline_rows, &item_per_row, &group_per_row, &interleaved_teams, &split_rows, &plain_rows,   \
        NULL

// Where each variant has its parameters. All have the group size, and all but the plain one a width
// and a measure of the work per item. The last two are for lone work-items, which take their rows
// without a team.
enum { ROW_GROUP_SIZE, ROW_WIDTH, ROW_PER_ITEM, ROW_STREAMING, ROW_PREFETCH };
enum { ROW_TEAM_SIZE = ROW_PER_ITEM };

extern const parameter rows_per_item_parameter, vectors_per_item_parameter, part_length_parameter,
    team_size_parameter;

#define INTERLEAVED_PARAMETERS                                                                     \
    { &gpu_group_size_parameter, &gpu_width_parameter, &team_size_parameter }

#define LANE_PARAMETERS                                                                            \
    { &cpu_group_size_parameter, &cpu_width_parameter, &rows_per_item_parameter }

// Suggests values for lane_per_row. It is a good guess for rows of fewer than `columns`, and for
// rows that lie side by side, as channels do in NCHW.
bool suggest_lanes_below(const problem *p, const target *on, int64_t *values, int64_t columns);
bool plan_lane_per_row(plan *out, const int *values);

bool suggest_interleaved_teams(const problem *p, const target *on, int64_t *values);
bool suggest_split_rows(const problem *p, const target *on, int64_t *values);
bool suggest_plain_rows(const problem *p, const target *on, int64_t *values);

// The widest vector, up to `most` lanes, that a lone work-item can use along a row.
int lone_width(const problem *p, int most);

// The parameters of item_per_row and of the pipelines.
#define LONE_ROW_PARAMETERS                                                                        \
    {                                                                                              \
        &cpu_group_size_parameter, &cpu_width_parameter, &rows_per_item_parameter,                 \
            &streaming_parameter, &prefetch_parameter                                              \
    }

// Launches a kernel in which a work-item takes `rows` rows through the pipeline.
launch *launch_pipeline(plan *out, const char *kernel, const int *values, int64_t rows);

// A pipeline can stream ragged rows too, if the output has no gaps between them.
bool suggest_pipeline_streaming(const problem *p, const target *on);

// For keep_terms, where the terms are exponentials.
bool suggest_keep_exponentials(const problem *p, const target *on, int64_t *values);

// Plans keep_terms, the pipeline that keeps the terms of its last pass, for an operator that has
// `result_of_term`.
bool plan_keep_terms(plan *out, const int *values);

// Launches a kernel in which a team takes `rows` rows and holds each in registers, with the values
// of group_per_row. Returns false if a work-item would hold more than `most_held` elements.
bool launch_group_per_row(plan *out, const char *kernel, const int *values, int64_t rows,
                          int most_held);

// Launches the kernel that merges the summaries of parts of `length` columns, and writes the rows'
// results.
void launch_finish_parts(plan *out, int team, int width, int64_t length, bool streaming);
