"""The distinct layers of ResNet-50, MobileNetV2 and a small U-Net. All images are square."""

from typing import NamedTuple


class Image(NamedTuple):
    channels: int
    side: int


class Convolution(NamedTuple):
    """It is padded by half of its window, rounded down."""

    x: Image
    y: Image
    window: int
    stride: int
    groups: int


class Pool(NamedTuple):
    x: Image
    y: Image
    function: str
    window: int
    stride: int
    padding: int


class Layers:
    """Each method notes a layer and returns its output. The dictionaries are ordered sets."""

    def __init__(self):
        self.convolutions, self.pools, self.resizes = {}, {}, {}
        self.batch_norms, self.group_norms = {}, {}

    def convolve(self, x, channels, window, stride=1, groups=1):
        y = Image(channels, x.side // stride)
        self.convolutions[Convolution(x, y, window, stride, groups)] = None
        return y

    def with_batch_norm(self, *convolution, **options):
        y = self.convolve(*convolution, **options)
        self.batch_norms[y] = None
        return y

    def with_group_norm(self, *convolution):
        y = self.convolve(*convolution)
        self.group_norms[y] = None
        return y

    def pool(self, x, function, window, stride=1, padding=0):
        y = Image(x.channels, (x.side + 2 * padding - window) // stride + 1)
        self.pools[Pool(x, y, function, window, stride, padding)] = None
        return y

    def double(self, x):
        y = Image(x.channels, 2 * x.side)
        self.resizes[x, y] = None
        return y


def resnet_50(layers):
    convolve = layers.with_batch_norm
    x = layers.pool(convolve(Image(3, 224), 64, 7, 2), "max", 3, 2, 1)
    for width, blocks, first_stride in (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2):
        convolve(x, 4 * width, 1, first_stride)  # The shortcut.
        for stride in [first_stride] + [1] * (blocks - 1):
            x = convolve(convolve(convolve(x, width, 1), width, 3, stride), 4 * width, 1)
    layers.pool(x, "average", x.side)


def mobilenet_v2(layers):
    convolve = layers.with_batch_norm
    x = convolve(Image(3, 224), 32, 3, 2)
    stages = (16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for channels, blocks, first_stride in stages:
        for stride in [first_stride] + [1] * (blocks - 1):
            if channels > 16:  # The first stage does not expand.
                x = convolve(x, 6 * x.channels, 1)
            x = convolve(convolve(x, x.channels, 3, stride, groups=x.channels), channels, 1)
    x = convolve(x, 1280, 1)
    layers.pool(x, "average", x.side)


def u_net(layers):
    def block(x, width):
        return layers.with_group_norm(layers.with_group_norm(x, width, 3), width, 3)

    x, skips = Image(3, 128), []
    for width in 32, 64:
        skips.append(block(x, width))
        x = layers.pool(skips[-1], "max", 2, 2)
    x = block(x, 128)
    for skip in reversed(skips):
        x = block(Image(layers.double(x).channels + skip.channels, skip.side), skip.channels)
    layers.convolve(x, 2, 1)


def layers_of(*networks):
    layers = Layers()
    for network in networks:
        network(layers)
    return layers
