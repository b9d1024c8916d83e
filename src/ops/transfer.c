#include "ops/transfer.h"

#include "ops/shared/elements.h"
#include "ops/shared/operator.h"

extern const kernel_source transfer_source;

const descriptor transfer_descriptor = {
    .name = "transfer",
    .source = &transfer_source,
    .tensors =
        {
            [TRANSFER_X] = {.name = "x", .role = INPUT, LEAD_TYPE, &lead_shape},
            [TRANSFER_Y] = {.name = "y", .role = OUTPUT, ALL_TYPES},
        },
    .lead = TRANSFER_Y,
    .arrange = layout_elements,
    .variants = element_variants,
};
