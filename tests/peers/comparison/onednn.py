"""The ways of oneDNN. Each function has an operator's name and takes its fields.

Primitives are made beforehand, and so are changes into the layouts that oneDNN prefers.
"""

from contextlib import suppress
from ctypes import c_float, c_int64, c_void_p
from functools import partial

import dnnl
from dnnl import Memory, Primitive, describe, integers, laid_out, layout
from way import Way

# From dnnl_types.h.
USE_GIVEN_STATISTICS, USE_SCALE, USE_SHIFT, RMS_NORM = 0x1, 0x2, 0x4, 0x20
SOFTMAX = 0x30000  # The next is its logarithm.
ACROSS_CHANNELS = 0xAFF
UNARY = {
    "relu": 0x20,
    "tanh": 0x21,
    "sigmoid": 0x29,
    "exp": 0x2A,
    "gelu_tanh": 0x2B,
    "silu": 0x2C,
    "log": 0x2D,
    "gelu": 0x31,
}
BINARY = {"add": 0x1FFF0, "multiply": 0x1FFF1}
REDUCE = {"max": 0x2FFF2, "sum": 0x2FFF4, "mean": 0x2FFF6}
AUTOMATIC_CONVOLUTION = 0x3
POOL = {"max": 0x1FF, "average": 0x3FF}  # The average leaves out the padding.
RESIZE = {"nearest": 0x2FFF0, "linear": 0x2FFF1}

HAS_WIDE_VECTORS = dnnl.torch.backends.cpu.get_cpu_capability() == "AVX512"
CHANNELS_BY_VECTOR = dnnl.CHANNELS_BY_16 if HAS_WIDE_VECTORS else dnnl.CHANNELS_BY_8
IMAGE_LAYOUTS = dnnl.CHANNELS_LAST, CHANNELS_BY_VECTOR, dnnl.NCHW
CONVOLUTION_LAYOUTS = dnnl.CHANNELS_LAST, CHANNELS_BY_VECTOR


def way(description, outputs, **arguments):
    return Way(Primitive(description, **arguments), lambda: outputs)


def describe_norm(purpose, x, flags, epsilon=1e-5):
    layouts = layout(x), layout(x), None
    f32 = dnnl.TYPES[dnnl.torch.float32]
    return describe(
        "layer_normalization_forward", purpose, *layouts, f32, epsilon, flags, suffix="_v2"
    )


def layer_norm(x, weight, bias, y, epsilon, **_):
    forward = describe_norm(dnnl.INFERENCE, x, USE_SCALE | USE_SHIFT, epsilon)
    yield way(forward, {"y": y}, src=x, dst=y, scale=weight.float(), shift=bias.float())


def rms_norm(x, weight, y, epsilon, **_):
    forward = describe_norm(dnnl.INFERENCE, x, USE_SCALE | RMS_NORM, epsilon)
    yield way(forward, {"y": y}, src=x, dst=y, scale=weight.float())


def norm_backward(flags, dy, x, weight, rstd, outputs, **more):
    f32 = dnnl.TYPES[rstd.dtype]
    forward = describe_norm(dnnl.TRAINING, x, flags)
    fields = *[layout(x)] * 3, None, f32, f32, 1e-5, flags, forward
    return way(
        describe("layer_normalization_backward", dnnl.BACKWARD, *fields, suffix="_v2"),
        outputs,
        src=x,
        diff_dst=dy,
        scale=weight.float(),
        variance=rstd**-2 - 1e-5,
        diff_src=outputs["dx"],
        diff_scale=outputs["dweight"],
        **more,
    )


def layer_norm_backward(dy, x, weight, mean, rstd, dx, dweight, dbias, **_):
    outputs = {"dx": dx, "dweight": dweight.float(), "dbias": dbias.float()}
    more = {"mean": mean, "diff_shift": outputs["dbias"]}
    yield norm_backward(USE_SCALE | USE_SHIFT, dy, x, weight, rstd, outputs, **more)


def rms_norm_backward(dy, x, weight, rstd, dx, dweight, **_):
    outputs = {"dx": dx, "dweight": dweight.float()}
    both = norm_backward(USE_SCALE | RMS_NORM, dy, x, weight, rstd, outputs)
    # Its dx has LayerNorm's term for the mean in it, which is no part of this gradient.
    yield Way(both.run, lambda: {"dweight": outputs["dweight"]})


def describe_softmax(purpose, y, axis, log):
    return describe("softmax_forward", purpose, SOFTMAX + log, layout(y), layout(y), axis % y.ndim)


def softmax(x, y, axis, log):
    yield way(describe_softmax(dnnl.INFERENCE, y, axis, log), {"y": y}, src=x, dst=y)


def softmax_backward(dy, y, dx, axis, log):
    forward = describe_softmax(dnnl.TRAINING, y, axis, log)
    fields = SOFTMAX + log, *[layout(y)] * 3, axis % y.ndim, forward
    yield way(describe("softmax_backward", *fields), {"dx": dx}, dst=y, diff_dst=dy, diff_src=dx)


def add_update(dst, delta, alpha, beta, bias):
    if bias == 0 and delta.shape == dst.shape:
        layouts = (c_void_p * 2)(layout(dst), layout(delta))
        total = describe("sum", layout(dst), 2, (c_float * 2)(alpha, beta), layouts)
        yield way(total, {"dst": dst}, first=dst, second=delta, dst=dst)


def describe_unary(purpose, x, function):
    fields = UNARY[function], layout(x), layout(x), float(function == "silu"), 0.0
    return describe("eltwise_forward", purpose, *fields)


def unary(x, y, function):
    yield way(describe_unary(dnnl.INFERENCE, x, function), {"y": y}, src=x, dst=y)


def unary_backward(dy, x, dx, function):
    forward = describe_unary(dnnl.TRAINING, x, function)
    fields = UNARY[function], *[layout(x)] * 3, float(function == "silu"), 0.0, forward
    yield way(describe("eltwise_backward", *fields), {"dx": dx}, src=x, diff_dst=dy, diff_src=dx)


def binary(a, b, y, function):
    b = b[(None,) * (a.ndim - b.ndim)]
    combine = describe("binary", BINARY[function], layout(a), layout(b), layout(y))
    yield way(combine, {"y": y}, src=a, src_1=b, dst=y)


def copy(x, y):
    yield Way(dnnl.reorder(Memory(x), Memory(y)), lambda: {"y": y})


def reduce(x, y, function):
    if function in REDUCE:
        total = describe("reduction", REDUCE[function], layout(x), layout(y), 0.0, 0.0)
        yield way(total, {"y": y}, src=x, dst=y)


def layouts_of_images(x):
    yield layout(x.contiguous())
    yield layout(x.contiguous(memory_format=dnnl.torch.channels_last))
    yield layout(x, dnnl.CHANNELS_BY_16)
    yield layout(x, dnnl.CHANNELS_BY_8)


def fetcher(name, memory, tensor):
    back = dnnl.reorder(memory, Memory(tensor))
    return lambda: back() or {name: tensor}


def lrn(x, y, size, k, alpha, beta, **_):
    window = c_int64(size), alpha * size, beta, k
    for own in layouts_of_images(x):
        forward = describe("lrn_forward", dnnl.INFERENCE, ACROSS_CHANNELS, own, own, *window)
        result = Memory(own_layout=own)
        yield Way(Primitive(forward, src=laid_out(x, own), dst=result), fetcher("y", result, y))


def lrn_backward(dy, x, dx, size, k, alpha, beta, **_):
    """oneDNN's forward pass leaves it a workspace, with the powers already taken."""
    window = c_int64(size), alpha * size, beta, k
    for own in layouts_of_images(x):
        forward = describe("lrn_forward", dnnl.TRAINING, ACROSS_CHANNELS, own, own, *window)
        kept = {"src": laid_out(x, own)}
        workspace = dnnl.layout_for(forward, "workspace")
        if dnnl.library.dnnl_memory_desc_get_size(workspace):
            kept["workspace"] = Memory(own_layout=workspace)
        result = Memory(own_layout=own)
        Primitive(forward, dst=result, **kept)()
        backward = describe("lrn_backward", ACROSS_CHANNELS, own, own, own, *window, forward)
        run = Primitive(backward, diff_dst=laid_out(dy, own), diff_src=result, **kept)
        yield Way(run, fetcher("dx", result, dx))


def matmul(a, b, c, **_):
    b = b.to(a.dtype)
    for weights in layout(b), layout(b, dnnl.ANY):
        product = describe("matmul", layout(a), weights, None, layout(c))
        packed = laid_out(b, dnnl.layout_for(product, "weights"))
        yield way(product, {"c": c}, src=a, weights=packed, dst=c)


def image_layout(tag, image):
    """Beside blocks of channels, the kernels for a first layer want the picture in NCHW."""
    return layout(image, dnnl.NCHW if tag == CHANNELS_BY_VECTOR and image.shape[1] == 3 else tag)


def ways_by_layout(describe_in, output, moved, tags=IMAGE_LAYOUTS, **plain):
    """A way for each layout of images that has a kernel other than the scalar reference.

    `describe_in` takes the function that gives an image that layout. `output` is our name for the
    result, oneDNN's, and its tensor. The `moved` inputs get the layouts that the kernel wants.
    """
    name, argument, tensor = output
    for tag in tags:
        with suppress(NotImplementedError):
            description = describe_in(partial(image_layout, tag))
            if dnnl.implementation(description).startswith("ref"):
                continue
            own = partial(dnnl.layout_for, description)
            memories = {key: laid_out(given, own(key)) for key, given in moved.items()}
            result = memories[argument] = Memory(own_layout=own(argument))
            yield Way(Primitive(description, **memories, **plain), fetcher(name, result, tensor))


def window_fields(stride, dilation, padding_before, padding_after, **_):
    """oneDNN's dilation counts the gaps."""
    gaps = [step - 1 for step in dilation]
    return [integers(field) for field in (stride, gaps, padding_before, padding_after)]


def by_group(weight, groups):
    return weight.unflatten(0, (groups, -1)) if groups > 1 else weight


def describe_convolution(purpose, image, x, weight, bias, y, fields):
    layouts = image(x), layout(weight, dnnl.ANY), None if bias is None else layout(bias), image(y)
    fields = AUTOMATIC_CONVOLUTION, *layouts, *window_fields(**fields)
    return describe("convolution_forward", purpose, *fields)


def convolution(x, weight, bias, y, groups, **fields):
    weight = by_group(weight, groups)

    def describe_in(image):
        return describe_convolution(dnnl.INFERENCE, image, x, weight, bias, y, fields)

    moved = {"src": x, "weights": weight}
    return ways_by_layout(describe_in, ("y", "dst", y), moved, CONVOLUTION_LAYOUTS, bias=bias)


def convolution_backward(dy, groups, x=None, weight=None, dx=None, dweight=None, **fields):
    """For either dx or dweight."""
    of_input = dx is not None
    x, weight = (dx, by_group(weight, groups)) if of_input else (x, by_group(dweight, groups))

    def describe_in(image):
        forward = describe_convolution(dnnl.TRAINING, image, x, weight, None, dy, fields)
        kind, no_bias = ("data", []) if of_input else ("weights", [None])
        layouts = image(x), layout(weight, dnnl.ANY), *no_bias, image(dy)
        rest = *window_fields(**fields), forward
        return describe(f"convolution_backward_{kind}", AUTOMATIC_CONVOLUTION, *layouts, *rest)

    if of_input:
        output, moved = ("dx", "diff_src", dx), {"weights": weight}
    else:
        output, moved = ("dweight", "diff_weights", weight), {"src": x}
    return ways_by_layout(describe_in, output, moved | {"diff_dst": dy}, CONVOLUTION_LAYOUTS)


def pool(x, y, function, window, **fields):
    stride, *rest = window_fields(**fields)

    def describe_in(image):
        fields = POOL[function], image(x), image(y), stride, integers(window), *rest
        return describe("pooling_forward", dnnl.INFERENCE, *fields)

    return ways_by_layout(describe_in, ("y", "dst", y), {"src": x})


def batch_norm(x, weight, bias, running_mean, running_variance, y, training, epsilon, **_):
    """In training it writes the batch's statistics, and keeps no running ones."""
    purpose, flags = (dnnl.TRAINING, 0) if training else (dnnl.INFERENCE, USE_GIVEN_STATISTICS)

    def describe_in(image):
        fields = image(x), image(y), epsilon, flags | USE_SCALE | USE_SHIFT
        return describe("batch_normalization_forward", purpose, *fields)

    vectors = {"scale": weight, "shift": bias, "mean": running_mean, "variance": running_variance}
    return ways_by_layout(describe_in, ("y", "dst", y), {"src": x}, **vectors)


def group_norm(x, weight, bias, y, groups, epsilon):
    def describe_in(image):
        fields = image(x), image(y), c_int64(groups), epsilon, USE_SCALE | USE_SHIFT
        return describe("group_normalization_forward", dnnl.INFERENCE, *fields)

    return ways_by_layout(describe_in, ("y", "dst", y), {"src": x}, scale=weight, shift=bias)


def resize(x, y, function, **_):
    def describe_in(image):
        fields = RESIZE[function], None, image(x), image(y)
        return describe("resampling_forward", dnnl.INFERENCE, *fields)

    return ways_by_layout(describe_in, ("y", "dst", y), {"src": x})
