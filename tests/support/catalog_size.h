#pragma once

// For loops over the catalog, whose counts are needed before main runs.
enum {
#define OPERATOR(name) PLACE_OF_##name,
#include "ops/list.def"
#undef OPERATOR
    CATALOG_SIZE
};
