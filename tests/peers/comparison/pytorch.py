"""The ways of PyTorch. Each function has an operator's name and takes its fields.

Several of PyTorch's `out=` forms allocate and then copy, so where that may be so, the plain form
competes as well.
"""

from functools import partial

import torch
from problems import ADAMW, TWINS
from torch.nn import functional
from way import Way

aten = torch.ops.aten


def named(names, compute):
    return Way(lambda: dict(zip(names.split(), compute(), strict=False)))


def one(name, compute):
    return Way(lambda: {name: compute()})


def layer_norm(x, weight, bias, epsilon, **_):
    yield one("y", lambda: functional.layer_norm(x, weight.shape, weight, bias, epsilon))


def layer_norm_backward(dy, x, weight, mean, rstd, **_):
    statistics = mean[:, None], rstd[:, None]
    # On a CPU it wants f32 weights beside f32 statistics, whatever the type of x.
    weight = weight.float() if x.is_cpu else weight
    # There it also sums 16-bit columns in 16 bits, which leaves them wrong by a quarter and more.
    yield named(
        "dx" if x.is_cpu and x.dtype != torch.float32 else "dx dweight dbias",
        lambda: aten.native_layer_norm_backward(
            dy, x, weight.shape, *statistics, weight, weight, [True] * 3
        ),
    )


def rms_norm(x, weight, epsilon, **_):
    yield one("y", lambda: functional.rms_norm(x, weight.shape, weight, epsilon))


def gradients(names, function, inputs, dy):
    """Autograd's backward pass alone."""
    with torch.enable_grad():
        y = function(*(tensor.requires_grad_() for tensor in inputs))
    return named(names, lambda: torch.autograd.grad(y, inputs, dy, retain_graph=True))


def rms_norm_backward(dy, x, weight, **_):
    def forward(x, weight):
        return functional.rms_norm(x, weight.shape, weight, 1e-5)

    yield gradients("dx dweight", forward, (x, weight), dy)


def softmax(x, y, axis, log):
    function = aten._log_softmax if log else aten._softmax
    yield one("y", lambda: function(x, axis, False, out=y))


def softmax_backward(dy, y, dx, axis, log):
    function = aten._softmax_backward_data
    yield one("dx", lambda: function(dy, y, axis, y.dtype, grad_input=dx))


def add_update(dst, delta, alpha, beta, bias):
    def update():
        if alpha != 1:
            dst.mul_(alpha)
        dst.add_(delta, alpha=beta)
        return dst.add_(bias) if bias else dst

    yield one("dst", update)


def unary(x, y, function):
    special = {
        "relu": lambda: torch.clamp_min(x, 0, out=y),
        "gelu_tanh": lambda: aten.gelu(x, approximate="tanh", out=y),
    }
    yield one("y", special.get(function, lambda: getattr(aten, function)(x, out=y)))


def unary_backward(dy, x, dx, function):
    special = {
        "relu": lambda: aten.threshold_backward(dy, x, 0, grad_input=dx),
        "gelu_tanh": lambda: aten.gelu_backward(dy, x, approximate="tanh", grad_input=dx),
    }
    usual = f"{function}_backward"
    yield one("dx", special.get(function, lambda: getattr(aten, usual)(dy, x, grad_input=dx)))


def binary(a, b, y, function):
    yield one("y", lambda: getattr(torch, function)(a, b, out=y))


def expression(formula, x0, y0, x1=None, x2=None, x3=None, s=None, **_):
    if formula != ADAMW:
        function = TWINS[formula]
        (way,) = unary(x0, y0, function) if x1 is None else binary(x0, x1, y0, function)
        yield one("y0", lambda: way.run()["y"])
        return
    rate = s[3] * s[0]
    options = {"lr": rate, "beta1": 1 - s[0], "beta2": 1 - s[1], "weight_decay": (1 - s[2]) / rate}
    tensors = [x0], [x1], [x2], [x3], [], [torch.ones((), device=x0.device)]

    def update():
        torch._fused_adamw_(*tensors, **options, eps=s[5], amsgrad=False, maximize=False)
        return x0, x2, x3

    yield named("y0 y1 y2", update)


def cross_entropy(x, targets, **_):
    ones = torch.ones(targets.shape, device=x.device)

    def both_passes():
        with torch.enable_grad():
            loss = functional.cross_entropy(x.requires_grad_(), targets, reduction="none")
        return loss, *torch.autograd.grad(loss, x, ones)

    yield named("loss dx", both_passes)


def copy(x, y):
    yield one("y", lambda: y.copy_(x))


def reduce(x, y, function):
    axes = [axis for axis in range(x.ndim) if y.shape[axis] != x.shape[axis]]
    if function == "argmax":
        yield one("y", lambda: torch.argmax(x, axes[0], keepdim=True, out=y))
        yield one("y", lambda: torch.max(x, axes[0], keepdim=True).indices)
    else:
        total = torch.amax if function == "max" else getattr(torch, function)
        yield one("y", lambda: total(x, axes, keepdim=True, out=y))


def layouts_of_images(*tensors):
    for layout in torch.contiguous_format, torch.channels_last:
        yield [tensor.clone(memory_format=layout) for tensor in tensors]


def lrn(x, size, k, alpha, beta, **_):
    for (laid,) in layouts_of_images(x):
        yield one(
            "y", lambda x=laid: functional.local_response_norm(x, size, alpha * size, beta, k)
        )


def lrn_backward(dy, x, size, k, alpha, beta, **_):
    def forward(x):
        return functional.local_response_norm(x, size, alpha * size, beta, k)

    for laid_x, laid_dy in layouts_of_images(x, dy):
        yield gradients("dx", forward, (laid_x,), laid_dy)


def random_uniform(y, low, high):
    yield one("y", lambda: y.uniform_(low, high))


def dropout(x, probability, **_):
    yield named("y mask", lambda: aten.native_dropout(x, probability, True))
    yield one("y", lambda: functional.dropout(x, probability))


def random_gaussian(y, mean, std):
    yield one("y", lambda: y.normal_(mean, std))


def random_gamma(y, shape):
    shapes = shape.expand_as(y)
    yield one("y", lambda: torch._standard_gamma(shapes))


def random_beta(y, alpha, beta):
    # This is all that torch.distributions.Beta does for each sample.
    pairs = torch.stack([alpha.expand_as(y), beta.expand_as(y)], -1)
    yield one("y", lambda: torch._sample_dirichlet(pairs)[..., 0])


def random_poisson(y, rate):
    rates = rate.expand_as(y)
    yield one("y", lambda: torch.poisson(rates))


def random_permutation(y):
    yield one("y", lambda: torch.randperm(len(y), out=y))


def matmul(a, b, c, **_):
    b = b.to(a.dtype)
    for weights in b.contiguous(), b.mT.contiguous().mT:
        yield one("c", lambda b=weights: torch.matmul(a, b, out=c))


def attention(q, k, v, causal, **_):
    # PyTorch aligns the first query with the first key, which is the same if they are as many.
    options = {"is_causal": bool(causal) and q.shape[2] > 1, "enable_gqa": q.shape[1] != k.shape[1]}

    def attend():
        return functional.scaled_dot_product_attention(q, k, v, **options)

    # This fails unless the fused kernel, which is also the default, takes the problem.
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.FLASH_ATTENTION):
        attend()
    yield one("y", attend)


def rotary(x, positions, frequencies, interleaved, **_):
    """For whole heads. Its sines are made beforehand, as a model keeps them for all its layers."""
    angles = positions[..., None].double() * frequencies.double()
    if interleaved:
        turns = torch.polar(torch.ones_like(angles), angles).to(torch.complex64)

        def rotate():
            pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
            return torch.view_as_real(pairs * turns).flatten(-2).to(x.dtype)
    else:
        cosine, sine = angles.cos().to(x.dtype), angles.sin().to(x.dtype)

        def rotate():
            y = torch.empty_like(x)
            (a, b), (first, second) = x.chunk(2, -1), y.chunk(2, -1)
            torch.mul(a, cosine, out=first).addcmul_(b, sine, value=-1)
            torch.mul(b, cosine, out=second).addcmul_(a, sine)
            return y

    yield one("y", rotate)


def scatter(x, indices, y, add):
    # Each way gets its own y, since they all change it.
    first, second = y, y.clone()
    if add:
        yield one("y", lambda: first.index_add_(0, indices, x))
    else:
        yield one("y", lambda: first.index_copy_(0, indices, x.to(y.dtype)))
        yield one("y", lambda: second.index_put_((indices,), x.to(y.dtype)))


def top_k(x, values, indices, axis, smallest):
    k, out = values.shape[axis], (values, indices)
    if k == x.shape[axis]:
        options = {"dim": axis, "descending": not smallest, "stable": True}
        yield named("values indices", lambda: torch.sort(x, **options, out=out))
    else:  # It leaves open which of two equal elements comes first.
        yield named("values", lambda: torch.topk(x, k, axis, not smallest, out=out))


def cumulative_sum(x, y, axis):
    yield one("y", lambda: torch.cumsum(x, axis, out=y))


def attention_backward(dy, q, k, v, causal, **_):
    options = {"is_causal": bool(causal), "enable_gqa": q.shape[1] != k.shape[1]}
    attend = partial(functional.scaled_dot_product_attention, **options)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.FLASH_ATTENTION):
        way = gradients("dq dk dv", attend, (q, k, v), dy)
    yield way


def convolution_fields(stride, padding_before, dilation, **_):
    """For two spatial axes, each padded alike at both ends."""
    return stride[:2], padding_before[:2], dilation[:2]


def convolution(x, weight, groups, bias=None, **fields):
    stride, padding, dilation = convolution_fields(**fields)
    for laid in layouts_of_images(x, weight):
        yield one("y", partial(functional.conv2d, *laid, bias, stride, padding, dilation, groups))
    if x.is_cpu and x.dtype == torch.float32:
        # These are the calls that torch.compile makes for a frozen model.
        mkldnn, window = torch.ops.mkldnn, (padding, stride, dilation, groups)
        x = x.contiguous(memory_format=torch.channels_last)
        packed = mkldnn._reorder_convolution_weight(weight, *window, x.shape)
        convolve = mkldnn._convolution_pointwise.default
        yield one("y", partial(convolve, x, packed, bias, *window, "none", [], ""))


def convolution_backward(dy, groups, x=None, weight=None, dx=None, dweight=None, **fields):
    """For either dx or dweight. PyTorch takes only the shape from that output."""
    name, index, tensors = ("dweight", 1, (x, dweight)) if dx is None else ("dx", 0, (dx, weight))
    wanted = [index == output for output in range(3)]
    rest = None, *convolution_fields(**fields), False, [0, 0], groups, wanted
    for laid in layouts_of_images(dy, *tensors):
        yield one(name, lambda laid=laid: aten.convolution_backward.default(*laid, *rest)[index])


def ways_by_layout(compute, x):
    for (laid,) in layouts_of_images(x):
        yield one("y", partial(compute, laid))


def pool(x, y, function, window, stride, padding_before, **_):
    """An average must be over the whole image."""

    def compute(x):
        if function == "max":
            return functional.max_pool2d(x, window[:2], stride[:2], padding_before[:2])
        return functional.adaptive_avg_pool2d(x, y.shape[2:])

    return ways_by_layout(compute, x)


def batch_norm(x, weight, bias, running_mean, running_variance, training, momentum, epsilon, **_):
    rest = running_mean, running_variance, weight, bias, bool(training), momentum, epsilon
    return ways_by_layout(lambda x: functional.batch_norm(x, *rest), x)


def group_norm(x, weight, bias, groups, epsilon, **_):
    return ways_by_layout(lambda x: functional.group_norm(x, groups, weight, bias, epsilon), x)


def resize(x, y, function, **_):
    mode = {"nearest": "nearest-exact", "linear": "bilinear"}[function]
    return ways_by_layout(lambda x: functional.interpolate(x, y.shape[2:], mode=mode), x)
