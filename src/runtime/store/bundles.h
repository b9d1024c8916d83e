// The exports that an application brings along.
#pragma once

#include "runtime/store/store.h"

// Gives the store the choices of those that are for this model of device. `paths` is as in the
// context's options. Nothing here fails: what cannot be used is logged.
void bundles_read(const char *const *paths, const ocellus_device_info *device, store *choices);
