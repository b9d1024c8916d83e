// The variants of batch norm, group norm and their gradients, whose kernels are in
// cl/families/channel_norms/.
#pragma once

#include "ops/families/tunables.h"

extern const variant *const channel_norm_variants[];
