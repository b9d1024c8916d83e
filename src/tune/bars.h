// Barring a variant that was found wrong, and lifting the bars. runtime/store/barred.h reads them.
#pragma once

#include "runtime/context.h"

// Bars a choice's variant for all contexts that are created from now on.
ocellus_status bars_add(const ocellus_context *ctx, const problem *p, const choice *c,
                        const char *why);

// Whether a variant is barred on disk, which the context may not know yet.
bool bars_has_file(const ocellus_context *ctx, const descriptor *op, const variant *strategy);

ocellus_status bars_lift(ocellus_context *ctx);

// An array with "OPERATOR VARIANT" for each variant that is barred in the context.
json_t *bars_list(const ocellus_context *ctx);

// Prints a line about those, if there are any.
void bars_print(const ocellus_context *ctx);
