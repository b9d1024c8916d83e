// Attention's gradient. Every kernel computes the weights again from the logsumexp, and none stores
// a score in global memory.
#include "cl/ops/attention_backward/key_tiles.cl"   // For CPUs.
#include "cl/ops/attention_backward/local_tiles.cl" // For GPUs.
#include "cl/ops/attention_backward/plain.cl"
