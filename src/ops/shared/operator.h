// What every operator's host file needs.
#pragma once

#include "runtime/dispatch.h"
#include "runtime/dtype.h"
#include "runtime/error.h"
#include "runtime/geometry.h"
#include "runtime/sized_struct.h"

#include <ocellus/ocellus.h>

enum { ONLY_F32 = BIT(OCELLUS_F32), LEAD_OR_F32 = LEAD_TYPE | ONLY_F32 };

// Refuses a scalar unless `holds`, with "NAME is VALUE, but must be RULE".
ocellus_status require_scalar(const problem *p, int scalar, bool holds, const char *rule);

// Refuses a finite scalar that would be infinite as an f32.
ocellus_status require_fits_f32(const problem *p, int scalar);

ocellus_status require_finite(const problem *p, int scalar);
ocellus_status require_finite_and_not_negative(const problem *p, int scalar);
