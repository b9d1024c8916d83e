// For operators that decode a tensor of blocks, which run along its last axis.
#pragma once

#include "runtime/problem/problem.h"

// Arranges the frame so that a row is one block of `source`, and the columns are its values. The
// frame's last axis is that of the values, but has the source's stride between blocks.
void layout_blocks(problem *p, frame *f, int source);
