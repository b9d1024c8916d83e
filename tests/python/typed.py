"""mypy checks this against the stubs. Under --strict it also reports an ignore that is not needed."""

from typing_extensions import assert_type

import ocellus
from ocellus import Tensor


def results(x: Tensor) -> None:
    assert_type(ocellus.layer_norm(x[:, ::2], mean=False), Tensor)
    assert_type(ocellus.layer_norm(x, y="float32", rstd=True), tuple[Tensor, Tensor])
    assert_type(ocellus.layer_norm(x, mean=x, rstd=True), tuple[Tensor, Tensor, Tensor])
    assert_type(ocellus.cross_entropy(x, x), tuple[Tensor, Tensor])
    assert_type(ocellus.cross_entropy(x, x, dx=False), Tensor)
    assert_type(ocellus.pool(x, y=(1, 1, 1), function="max", stride=[2]), Tensor)


def mistakes(x: Tensor) -> None:
    ocellus.unary(x, function="relu6")  # type: ignore[arg-type]
    ocellus.unary(x)  # type: ignore[call-arg]
    ocellus.softmax(x, axis=0.5)  # type: ignore[arg-type]
