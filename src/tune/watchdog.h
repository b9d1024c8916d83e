// Keeps the utility's launches short. A GPU's driver resets the device, or the desktop freezes,
// once a kernel has run for a few seconds.
#pragma once

#include "tune/fixture.h"

// Gives OCELLUS_UNSUPPORTED if a plan of the fixture's call is predicted to take over a second on a
// GPU. To find out, it may run the plan's choice on parts of the fixture's tensors.
ocellus_status watchdog_admits(const fixture *f, const plan *steps);
