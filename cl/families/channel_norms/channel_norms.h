// Batch norm and group norm are one computation. A row of the layout is a channel of one image, its
// columns are the positions, and a norm group is the consecutive channels that share a mean and a
// variance. Batch norm has a single image, whose positions include the batch, and norm groups of
// one channel.
#pragma once

#include "cl/core/arguments.h"

// The tensors that all four operators have. RESULT is y or dx.
enum { X, WEIGHT, RESULT = 3, MEAN, RSTD };

typedef struct {
    cl_long groups, group_channels;   // The norm groups in an image, and the channels in each.
    cl_long mean_stride, rstd_stride; // From one norm group to the next.
    cl_float epsilon;
    cl_float momentum, retention; // The shares of the new and of the old running statistics.
    cl_int training;              // Whether the statistics are those of x itself.
} kernel_scalars;

typedef struct {
    cl_long span, spans;        // A work-group's channels, and how many spans an image has.
    cl_long part_length, parts; // A work-group's steps, and how many parts a channel has.
    cl_long summed_parts;       // The parts of a channel that have a record in scratch.
    cl_long pitch;              // An image's channels, rounded up to whole vectors.
} work_split;

// For each image, scratch holds lines of `pitch` floats, one for each channel. The first lines are
// the summary of the channel's norm group. A record of each part's sums follows.
enum { SUMMARY_LINES = 3, RECORD_LINES = 4 };
