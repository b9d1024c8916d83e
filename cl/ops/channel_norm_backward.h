// The gradients of batch norm and of group norm.
#pragma once

#include "cl/families/channel_norms/channel_norms.h"

enum { DY = 2, DX = RESULT, DWEIGHT = RSTD + 1, DBIAS };
