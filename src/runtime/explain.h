// Why a problem takes the choice that it does, for the log and for `ocellus-autotune explain`.
#pragma once

#include "runtime/context.h"

// `taken` is the record that dispatch_plan returned. The text reads on from "takes".
text explain_choice(ocellus_context *ctx, const problem *p, const store_record *taken);
