/* Ocellus: neural-network operators for any OpenCL 1.2 device. This header includes all others
 * but tune.h, which has a library of its own.
 *
 * Every operator is ocellus_NAME(ctx, &args), and these rules hold for all of them:
 *
 * - Start args from OCELLUS_NAME_INIT, which sets struct_size and the defaults.
 * - A call enqueues its work and returns. It keeps no pointer to args or to the tensor structs.
 * - The caller supplies the outputs, with their shapes, and they are overwritten.
 * - NULL leaves an optional tensor out.
 * - Tensors may be empty and may have any strides. Dense rows are the fastest.
 * - "Float" means f32, f16 or bf16. Arithmetic is f32, rounded once to the output's type.
 * - So a sum or product on the way may overflow although the result would fit. That gives an
 *   infinity or NaN, as each operator says.
 * - An output must not overlap itself or another tensor of the call, except that it may be the
 *   very same view as an input where the operator says so.
 * - A refused call changes nothing, and ocellus_last_error() says why. */
#ifndef OCELLUS_OCELLUS_H
#define OCELLUS_OCELLUS_H

#include <ocellus/base.h>
#include <ocellus/context.h>
#include <ocellus/convolution.h>
#include <ocellus/elementwise.h>
#include <ocellus/expression.h>
#include <ocellus/images.h>
#include <ocellus/movement.h>
#include <ocellus/normalization.h>
#include <ocellus/prepare.h>
#include <ocellus/products.h>
#include <ocellus/random.h>
#include <ocellus/reduction.h>
#include <ocellus/sequences.h>
#include <ocellus/task.h>
#include <ocellus/tensor.h>
#include <ocellus/training.h>

#endif
