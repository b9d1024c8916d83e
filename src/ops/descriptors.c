#include "ops/descriptors.h"

const descriptor *const all_descriptors[] = {
#define OPERATOR(name) &name##_descriptor,
#include "ops/list.def"
#undef OPERATOR
    NULL,
};
