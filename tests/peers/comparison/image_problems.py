"""The image operators' problems and targets, which are read as in problems.py."""

import re

from networks import layers_of, mobilenet_v2, resnet_50, u_net
from problems import BEST, Family

LAYERS = layers_of(resnet_50, mobilenet_v2, u_net)
BATCHES = 1, 16
CHANNELS_LAST, NCHW = "/channels_last", ""
RELAXED = " precision=relaxed"


def tensor(batch, image, layout):
    return f"{batch}x{image.channels}x{image.side}x{image.side}{layout}"


def weight(layer, layout):
    inputs = layer.x.channels // layer.groups
    return f"{layer.y.channels}x{inputs}x{layer.window}x{layer.window}{layout}"


def window_fields(stride, padding):
    strides = f" stride={stride},{stride}" if stride > 1 else ""
    both = f"{padding},{padding}"
    return strides + (f" padding_before={both} padding_after={both}" if padding else "")


def scalars(layer):
    groups = f" groups={layer.groups}" if layer.groups > 1 else ""
    return window_fields(layer.stride, layer.window // 2) + groups


def like_x(layout):
    """The field y, if its shape follows from the others."""
    return f" y={layout}" if layout else ""


def forward(layer, batch, layout=CHANNELS_LAST, dtype="f32", bias=" bias"):
    tensors = f"x={dtype}:{tensor(batch, layer.x, layout)} weight={weight(layer, layout)}"
    return f"convolution {tensors}{like_x(layout)}{bias}{scalars(layer)} constant=weight"


def gradient(layer, batch, layout, of_input):
    x, weights = tensor(batch, layer.x, layout), weight(layer, layout)
    tensors = f"weight={weights} dx={x}" if of_input else f"x={x} dweight={weights}"
    return f"convolution_backward dy=f32:{tensor(batch, layer.y, layout)} {tensors}{scalars(layer)}"


def dx(layer, batch, layout=CHANNELS_LAST):
    return gradient(layer, batch, layout, of_input=True)


def dweight(layer, batch, layout=CHANNELS_LAST):
    return gradient(layer, batch, layout, of_input=False)


def pool(layer, batch, layout=CHANNELS_LAST):
    return (
        f"pool x=f32:{tensor(batch, layer.x, layout)} y={tensor(batch, layer.y, layout)} "
        f"function={layer.function} window={layer.window},{layer.window}"
        + window_fields(layer.stride, layer.padding)
    )


def batch_norm(x, batch, layout=CHANNELS_LAST):
    """A single image is for inference, and a batch for training."""
    return (
        f"batch_norm x=f32:{tensor(batch, x, layout)}{like_x(layout)} weight bias "
        "running_mean running_variance" + (" mean rstd training=1" if batch > 1 else "")
    )


def group_norm(x, batch, layout=CHANNELS_LAST):
    return f"group_norm x=f32:{tensor(batch, x, layout)}{like_x(layout)} weight bias groups=8"


def resize(layer, batch, layout=CHANNELS_LAST, function="linear"):
    x, y = (tensor(batch, image, layout) for image in layer)
    return f"resize x=f32:{x} y={y} function={function}"


def whole_resnet(batch):
    return f"resnet50 batch={batch}"


def batch_of(line):
    return int(re.search(r":(\d+)x", line)[1])


def each(write_line, layers, batches=BATCHES, **options):
    return [write_line(layer, batch, **options) for batch in batches for layer in layers]


def first_in_nchw(write_line, layers):
    return each(write_line, list(layers)[:1], layout=NCHW)


def family(name, targets, large, others=()):
    return Family(name, targets, large, list(others), least_share=0.5)


CONVOLUTIONS = list(LAYERS.convolutions)
# Training takes no gradient of the picture.
INNER_CONVOLUTIONS = [layer for layer in CONVOLUTIONS if layer.x.channels > 3]
# ResNet's first layer, then a 1x1 and a 3x3 one, and MobileNet's first depthwise layer.
ONE_OF_EACH_KIND = [
    CONVOLUTIONS[0],
    *(next(c for c in CONVOLUTIONS if c.window == window) for window in (1, 3)),
    next(c for c in CONVOLUTIONS if c.groups > 1),
]
FOR_WINOGRAD = [c for c in layers_of(resnet_50).convolutions if (c.window, c.stride) == (3, 1)]

# tinygrad compiles for seconds on each shape, so it gets every fifth layer.
FOR_TINYGRAD = each(forward, CONVOLUTIONS[::5])

IMAGE_FAMILIES = [
    family(
        "Convolution",
        {BEST: 1, "tinygrad": 3},
        each(forward, CONVOLUTIONS),
        each(forward, ONE_OF_EACH_KIND, layout=NCHW)
        + [line + RELAXED for line in each(forward, FOR_WINOGRAD)],
    ),
    family(
        "Convolution's dx",
        {BEST: 0.8},
        each(dx, INNER_CONVOLUTIONS),
        each(dx, ONE_OF_EACH_KIND[1:], [16], layout=NCHW),
    ),
    family(
        "Convolution's dweight",
        {BEST: 0.8},
        each(dweight, CONVOLUTIONS),
        each(dweight, ONE_OF_EACH_KIND[1:], [16], layout=NCHW),
    ),
    family("Pooling", {BEST: 1.2}, each(pool, LAYERS.pools), first_in_nchw(pool, LAYERS.pools)),
    family(
        "Batch norm",
        {BEST: 1.2},
        each(batch_norm, LAYERS.batch_norms),
        first_in_nchw(batch_norm, LAYERS.batch_norms),
    ),
    family(
        "Group norm",
        {BEST: 1.2},
        each(group_norm, LAYERS.group_norms),
        first_in_nchw(group_norm, LAYERS.group_norms),
    ),
    family(
        "Resize",
        {BEST: 1.2},
        each(resize, LAYERS.resizes) + each(resize, LAYERS.resizes, function="nearest"),
        first_in_nchw(resize, LAYERS.resizes),
    ),
    *(
        family(
            f"ResNet-50, batch {batch}",
            {"PyTorch": 1.2, "ONNX Runtime": 0.9},
            [whole_resnet(batch)],
        )
        for batch in BATCHES
    ),
]

# PyTorch's convolutions are those of cuDNN. It would add a bias in a pass of its own.
GPU_IMAGE_FAMILIES = [
    family(
        f"{dtype} convolution",
        {"PyTorch": target},
        each(forward, CONVOLUTIONS, dtype=dtype, bias=""),
    )
    for dtype, target in (("f32", 0.7), ("f16", 0.4))
]
