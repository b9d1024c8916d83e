"""A Llama-style model of bytes, with its backward pass written out."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import ocellus
from ocellus import Tensor

VOCABULARY = 256
SWIGLU = "y0 = silu(x0) * x1"
SWIGLU_GRADIENT = "g = sigmoid(x0); y0 = x2 * x1 * g * (1 + x0 * (1 - g)); y1 = x2 * x0 * g"

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Config:
    layers: int
    width: int
    heads: int
    key_heads: int
    length: int

    @property
    def depth(self) -> int:
        return self.width // self.heads

    @property
    def hidden(self) -> int:
        return 3 * self.width

    def shapes(self) -> dict[tuple[int | None, str], tuple[int, ...]]:
        """Each weight's, by its layer and its name. A matrix is inputs by outputs."""
        width = self.width
        layer = {
            "attention_norm": (width,),
            "qkv": (width, (self.heads + 2 * self.key_heads) * self.depth),
            "attention_out": (width, width),
            "feed_norm": (width,),
            "gate_up": (width, 2 * self.hidden),
            "down": (self.hidden, width),
        }
        return {
            (None, "embedding"): (VOCABULARY, width),
            **{(i, name): shape for i in range(self.layers) for name, shape in layer.items()},
            (None, "norm"): (width,),
            (None, "head"): (width, VOCABULARY),
        }


class Parameters:
    """Views of one buffer, so that the optimizer and the exchange take one call for all."""

    def __init__(self, config: Config) -> None:
        shapes = config.shapes()
        self.flat = ocellus.empty(sum(map(math.prod, shapes.values())))
        self.outer: Weights = {}
        self.layers: list[Weights] = [{} for _ in range(config.layers)]
        start = 0
        for (layer, name), shape in shapes.items():
            view = self.flat[start : start + math.prod(shape)].reshape(shape)
            (self.outer if layer is None else self.layers[layer])[name] = view
            start += view.size


class Normed(NamedTuple):
    """A norm's input, output and statistic, which its gradient needs."""

    x: Tensor
    y: Tensor
    rstd: Tensor


class Attended(NamedTuple):
    normed: Normed
    qkv: Tensor
    y: Tensor
    logsumexp: Tensor


class Fed(NamedTuple):
    normed: Normed
    gate_up: Tensor
    gated: Tensor


def norm(x: Tensor, weight: Tensor) -> Normed:
    return Normed(x, *ocellus.rms_norm(x, weight, rstd=True))


def norm_backward(dy: Tensor, saved: Normed, weight: Tensor, dweight: Tensor) -> Tensor:
    """It overwrites dy."""
    ocellus.rms_norm_backward(dy, saved.x, weight, rstd=saved.rstd, dx=dy, dweight=dweight)
    return dy


def linear_backward(dy: Tensor, x: Tensor, weight: Tensor, dweight: Tensor) -> Tensor:
    ocellus.matmul(x.T, dy, c=dweight)
    return ocellus.matmul(dy, weight.T)


class Model:
    """Activations are matrices, with a row for each token of the batch."""

    def __init__(self, config: Config, rng: ocellus.Rng) -> None:
        self.config = config
        self.weights, self.gradients = Parameters(config), Parameters(config)
        ocellus.random_gaussian(rng, y=self.weights.flat, std=0.02)
        for group in self.weights.outer, *self.weights.layers:
            for weight in group.values():
                if weight.ndim == 1:
                    weight[:] = np.ones(weight.shape)
        self.positions = ocellus.asarray(np.arange(config.length), "int32")
        exponents = np.arange(0, config.depth, 2) / config.depth
        self.frequencies = ocellus.asarray(10000.0**-exponents, "float32")

    def by_head(self, rows: Tensor) -> Tensor:
        """A view with the axes batch, heads, length and depth."""
        heads = rows.shape[1] // self.config.depth
        return rows.reshape(-1, self.config.length, heads, self.config.depth).swapaxes(1, 2)

    def split(self, qkv: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        heads, queries, keys = self.by_head(qkv), self.config.heads, self.config.key_heads
        return heads[:, :queries], heads[:, queries:-keys], heads[:, -keys:]

    def halves(self, gate_up: Tensor) -> list[Tensor]:
        return [gate_up[:, : self.config.hidden], gate_up[:, self.config.hidden :]]

    def rotate(self, qkv: Tensor, inverse: bool) -> None:
        turned = self.by_head(qkv)[:, : -self.config.key_heads]
        ocellus.rotary(turned, self.positions, self.frequencies, y=turned, inverse=inverse)

    def attend(self, x: Tensor, w: Weights) -> tuple[Tensor, Attended]:
        normed = norm(x, w["attention_norm"])
        qkv = ocellus.matmul(normed.y, w["qkv"])
        self.rotate(qkv, inverse=False)
        y = ocellus.empty(x.shape)
        _, sums = ocellus.attention(
            *self.split(qkv), y=self.by_head(y), causal=True, logsumexp=True
        )
        # A bias may have the product's whole shape, and is then the residual.
        return ocellus.matmul(y, w["attention_out"], bias=x), Attended(normed, qkv, y, sums)

    def attend_backward(self, dx: Tensor, saved: Attended, w: Weights, dw: Weights) -> None:
        """Adds to dx what reaches the block's input through it."""
        dy = linear_backward(dx, saved.y, w["attention_out"], dw["attention_out"])
        dqkv = ocellus.empty(saved.qkv.shape)
        dq, dk, dv = self.split(dqkv)
        inputs = self.by_head(dy), *self.split(saved.qkv), self.by_head(saved.y), saved.logsumexp
        ocellus.attention_backward(*inputs, dq=dq, dk=dk, dv=dv, causal=True)
        self.rotate(dqkv, inverse=True)
        d = linear_backward(dqkv, saved.normed.y, w["qkv"], dw["qkv"])
        d = norm_backward(d, saved.normed, w["attention_norm"], dw["attention_norm"])
        ocellus.add_update(dx, d)

    def feed(self, x: Tensor, w: Weights) -> tuple[Tensor, Fed]:
        normed = norm(x, w["feed_norm"])
        gate_up = ocellus.matmul(normed.y, w["gate_up"])
        gated = ocellus.expression(SWIGLU, x=self.halves(gate_up))
        return ocellus.matmul(gated, w["down"], bias=x), Fed(normed, gate_up, gated)

    def feed_backward(self, dx: Tensor, saved: Fed, w: Weights, dw: Weights) -> None:
        """Likewise. The gradients of the gate and its partner take their place."""
        dgated = linear_backward(dx, saved.gated, w["down"], dw["down"])
        halves = self.halves(saved.gate_up)
        ocellus.expression(SWIGLU_GRADIENT, x=[*halves, dgated], y=halves)
        d = linear_backward(saved.gate_up, saved.normed.y, w["gate_up"], dw["gate_up"])
        ocellus.add_update(dx, norm_backward(d, saved.normed, w["feed_norm"], dw["feed_norm"]))

    def find_gradients(self, tokens: Tensor, targets: Tensor) -> Tensor:
        """Sets the gradients of the mean loss over the tokens, and returns each one's loss."""
        w, dw = self.weights.outer, self.gradients.outer
        x = ocellus.gather(w["embedding"], tokens)
        tape = []
        for weights, gradients in zip(self.weights.layers, self.gradients.layers, strict=True):
            x, attended = self.attend(x, weights)
            x, fed = self.feed(x, weights)
            tape.append((attended, fed, weights, gradients))
        normed = norm(x, w["norm"])
        logits = ocellus.matmul(normed.y, w["head"])
        losses, d = ocellus.cross_entropy(logits, targets, loss=True, dx=logits, scale=1 / len(x))

        d = linear_backward(d, normed.y, w["head"], dw["head"])
        dx = norm_backward(d, normed, w["norm"], dw["norm"])
        while tape:
            attended, fed, weights, gradients = tape.pop()
            self.feed_backward(dx, fed, weights, gradients)
            self.attend_backward(dx, attended, weights, gradients)
        ocellus.scatter(dx, tokens, ocellus.fill(y=dw["embedding"]), add=True)
        return losses
