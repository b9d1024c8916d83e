// The forward call of batch norm and of group norm, which has no running statistics.
#pragma once

#include "cl/families/channel_norms/channel_norms.h"

enum { BIAS = 2, Y = RESULT, RUNNING_MEAN = RSTD + 1, RUNNING_VARIANCE };
