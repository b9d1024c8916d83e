// ggml's interface for back ends is private, and changes without a new version number.
#pragma once

#include <stdbool.h>

// Compares the ggml that is running with the headers of the build, and logs how they differ.
bool is_compatible_with_ggml(void);
