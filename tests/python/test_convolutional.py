"""Trains a convolutional network with batch norm beside PyTorch, from the same weights."""

import numpy as np
import torch
from torch import nn

import ocellus

STEPS, BATCH, CHANNELS, SIDE, CLASSES = 20, 8, 8, 8, 16
RATE, MOMENTUM = 0.02, 0.9
PADDING = {"padding_before": 1, "padding_after": 1}
POOLING = {"function": "max", "window": 2, "stride": 2}


def torch_network():
    layers = []
    for _ in range(2):
        convolution = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1, bias=False)
        layers += convolution, nn.BatchNorm2d(CHANNELS), nn.ReLU()
    head = nn.Linear(CHANNELS * SIDE * SIDE // 4, CLASSES, bias=False)
    return nn.Sequential(*layers, nn.MaxPool2d(2), nn.Flatten(), head)


def loss_and_gradients(weights, statistics, x, targets):
    *blocks, head = weights
    tape = []
    for block, running in enumerate(statistics):
        window, scale, bias = blocks[3 * block : 3 * block + 3]
        convolved = ocellus.convolution(x, window, **PADDING)
        normed, mean, rstd = ocellus.batch_norm(
            convolved, scale, bias, *running, training=True, mean=True, rstd=True
        )
        tape.append((x, window, convolved, scale, normed, mean, rstd))
        x = ocellus.unary(normed, function="relu")
    pooled = ocellus.pool(x, **POOLING)
    features = pooled.reshape(BATCH, -1)
    losses, d = ocellus.cross_entropy(ocellus.matmul(features, head.T), targets, scale=1 / BATCH)

    gradients = [ocellus.matmul(d.T, features)]
    d = ocellus.pool_backward(ocellus.matmul(d, head).reshape(pooled.shape), x, **POOLING)
    for x, window, convolved, scale, normed, mean, rstd in reversed(tape):
        d = ocellus.unary_backward(d, normed, function="relu")
        d, dscale, dbias = ocellus.batch_norm_backward(d, convolved, scale, mean=mean, rstd=rstd)
        d, dwindow = ocellus.convolution_backward(d, x, window, dbias=False, **PADDING)
        gradients[:0] = dwindow, dscale, dbias
    return losses.numpy().mean(), gradients


def test_losses_and_statistics_are_those_of_pytorch():
    torch.manual_seed(0)
    network = torch_network()
    optimizer = torch.optim.SGD(network.parameters(), RATE, MOMENTUM)
    weights = [ocellus.asarray(weight.detach().numpy()) for weight in network.parameters()]
    velocities = [ocellus.asarray(np.zeros(weight.shape, "float32")) for weight in weights]
    norms = [layer for layer in network if isinstance(layer, nn.BatchNorm2d)]
    running = [(norm.running_mean.numpy(), norm.running_var.numpy()) for norm in norms]
    statistics = [[ocellus.asarray(array) for array in pair] for pair in running]
    patterns = torch.randn(CLASSES, CHANNELS, SIDE, SIDE)

    losses, expected = [], []
    for _ in range(STEPS):
        targets = torch.randint(CLASSES, (BATCH,))
        images = patterns[targets] + 0.3 * torch.randn(BATCH, CHANNELS, SIDE, SIDE)
        batch = ocellus.asarray(images.numpy()), ocellus.asarray(targets.numpy(), "int32")
        loss, gradients = loss_and_gradients(weights, statistics, *batch)
        losses.append(loss)
        for w, g, v in zip(weights, gradients, velocities, strict=True):
            formula = "y1 = s0 * x2 + x1; y0 = x0 - s1 * y1"
            ocellus.expression(formula, x=[w, g, v], y=[w, v], s=[MOMENTUM, RATE])

        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(network(images), targets)
        loss.backward()
        optimizer.step()
        expected.append(loss.item())

    np.testing.assert_allclose(losses, expected, rtol=0, atol=1e-3)
    assert losses[-1] < losses[0] / 2
    np.testing.assert_allclose(np.array(statistics), running, rtol=1e-3, atol=1e-4)
