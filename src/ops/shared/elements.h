// The variants of every operator whose kernel includes cl/lib/elements.cl.
#pragma once

#include "runtime/descriptor.h"

extern const variant *const element_variants[];
