// What the samplers with tensors of parameters share.
#pragma once

#include "reference/reference.h"

enum { MAX_ATTEMPTS = 64 };

// Fills a tensor, if it is not NULL. One element becomes 2, and a large tensor gets everyday values
// for benchmarks. Any other ranges from `least` to `most`, with zeros and invalid values among
// them.
void fill_parameters(const host_tensor *tensor, double least, double most);

bool is_valid_parameter(double value);

void add_outcome(outcomes *list, expectation added);
