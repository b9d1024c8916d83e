"""The ways of tinygrad, with its default kernels on its first OpenCL device."""

import torch
from tinygrad import Device, Tensor, TinyJit
from way import Way

DEVICE = "CL"


def device_name():
    return Device[DEVICE].device_name


def upload(tensor):
    return Tensor(tensor.contiguous().numpy(), device=DEVICE).realize()


def way_in_layout(order, x, weight, bias, **fields):
    """`order` has an image's axes as they lie in memory."""
    back = [order.index(axis) for axis in range(4)]
    laid_x, laid_weight, bias = (
        upload(x.permute(order)),
        upload(weight.permute(order)),
        upload(bias),
    )

    @TinyJit
    def convolve():
        y = laid_x.permute(back).conv2d(laid_weight.permute(back), bias, **fields)
        return y.permute(order).contiguous().realize()

    def run():
        convolve()
        Device[DEVICE].synchronize()

    convolve()  # The next call is recorded, and later ones replay it.
    return Way(run, lambda: {"y": torch.from_numpy(convolve().numpy()).permute(back)})


def convolution(x, weight, bias, stride, padding_before, groups, **_):
    fields = {"stride": tuple(stride[:2]), "padding": tuple(padding_before[:2]), "groups": groups}
    for order in (0, 1, 2, 3), (0, 2, 3, 1):
        yield way_in_layout(order, x, weight, bias, **fields)
