"""AdamW with clipping, in two calls however many weights there are."""

import math

import ocellus
from ocellus import Tensor

BETA1, BETA2, EPSILON, DECAY, GREATEST_NORM = 0.9, 0.95, 1e-8, 0.1, 1.0

FORMULA = """
    g = x1 * min(1, s6 / (sqrt(x4) + 1e-6))
    y1 = x2 + s0 * (g - x2)
    y2 = x3 + s1 * (g * g - x3)
    y0 = s2 * x0 - s3 * y1 / (sqrt(y2) * s4 + s5)
"""


class AdamW:
    def __init__(self, weights: Tensor, gradients: Tensor) -> None:
        self.weights, self.gradients = weights, gradients
        self.moments = [ocellus.zeros(weights.shape) for _ in range(2)]
        self.steps = 0

    def step(self, rate: float) -> None:
        self.steps += 1
        squares = ocellus.reduce(self.gradients, y=(1,), function="sum_of_squares")
        ocellus.expression(
            FORMULA,
            x=[self.weights, self.gradients, *self.moments, squares],
            y=[self.weights, *self.moments],
            s=[
                1 - BETA1,
                1 - BETA2,
                1 - rate * DECAY,
                rate / (1 - BETA1**self.steps),
                1 / math.sqrt(1 - BETA2**self.steps),
                EPSILON,
                GREATEST_NORM,
            ],
        )
