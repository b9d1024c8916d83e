"""Arguments, outputs and errors. An empty batch shows an output's shape without any kernel."""

import copy
import inspect
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import ocellus
from ocellus import InvalidError, Rng, empty

ROOT = Path(__file__).parents[2]


def test_every_operator_has_a_function_with_its_formula():
    names = re.findall(r"^OPERATOR\((\w+)\)", (ROOT / "src/ops/list.def").read_text(), re.MULTILINE)
    assert len(names) > 40
    assert all(getattr(ocellus, name).__doc__ for name in names)
    assert "y = (x - mean) * rstd * weight + bias" in ocellus.layer_norm.__doc__
    assert '"silu" x * sigmoid(x)' in ocellus.unary.__doc__
    assert str(inspect.signature(ocellus.layer_norm)) == (
        "(x, weight=None, bias=None, *, y=None, mean=None, rstd=None, normalized_rank=1, "
        "epsilon=1e-05, context=None)"
    )


def test_the_results_are_in_the_structs_order():
    rows = np.random.default_rng(1).normal(5, 2, (6, 64)).astype("float32")
    x = ocellus.asarray(rows)
    y, mean, rstd = ocellus.layer_norm(x, y=x, rstd=True, mean=True, epsilon=0.5)
    assert y is x
    scale = 1 / np.sqrt(rows.var(1) + 0.5)
    np.testing.assert_allclose(mean, rows.mean(1), rtol=1e-5)
    np.testing.assert_allclose(rstd, scale, rtol=1e-5)
    np.testing.assert_allclose(y, (rows - rows.mean(1)[:, None]) * scale[:, None], atol=1e-5)


def half(*shape):
    return empty(shape, "float16")


def image():
    return half(0, 4, 9, 7)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: ocellus.matmul(half(3, 0, 64), empty((2, 5), "q4_0")), "float16 3 0 5"),
        (lambda: ocellus.rms_norm(half(0, 3), rstd=True), "float16 0 3, float32 0"),
        (lambda: ocellus.convolution(image(), half(6, 4, 3, 3), stride=(2,)), "float16 0 6 4 5"),
        (lambda: ocellus.pool(image(), function="max", window=2, stride=2), "float16 0 4 4 3"),
        (lambda: ocellus.pool(image(), function="max", y=(0, 4, 2, 2)), "float16 0 4 2 2"),
        (lambda: ocellus.pool_backward(image(), image(), function="max"), "float16 0 4 9 7"),
        (lambda: ocellus.resize(image(), function="linear", y=[0, 4, 2, 2]), "float16 0 4 2 2"),
        (lambda: ocellus.binary(half(0, 1), half(3), function="add"), "float16 0 3"),
        (lambda: ocellus.copy(empty(0, "int8")), "int8 0"),
        (lambda: ocellus.copy(half(0), y=np.int16), "int16 0"),
        (lambda: ocellus.copy(ocellus.copy(empty((0, 2), "q4_0"), y="q4_0")), "float32 0 64"),
        (lambda: ocellus.asarray(half(0), "bfloat16"), "bfloat16 0"),
        (lambda: ocellus.gather(empty((9, 2), "q4_k"), empty(0, "int32")), "float32 0 512"),
        (lambda: ocellus.reduce(half(0, 5), y=(0, 1), function="sum"), "float16 0 1"),
        (lambda: ocellus.reduce(half(0, 5), y=(0, 1), function="argmax"), "int32 0 1"),
        (lambda: ocellus.top_k(half(0, 5), values=(0, 2), indices=True), "float16 0 2, int32 0 2"),
        (lambda: ocellus.random_permutation(Rng(1), y=(0,)), "int32 0"),
        (lambda: ocellus.random_categorical(Rng(1), half(0, 5), y=(0, 2)), "int32 0 2"),
        (lambda: ocellus.random_gamma(Rng(1), shape=half(0, 1), scale=half(2)), "float16 0 2"),
        (lambda: ocellus.cross_entropy(half(0, 5), empty(0, "int64")), "float32 0, float16 0 5"),
        (lambda: ocellus.cross_entropy(half(0, 5), empty(0, "int64"), dx=False), "float32 0"),
        (lambda: ocellus.expression("y0 = x0 / 255", x=[empty(0, "uint8")]), "float32 0"),
        (lambda: ocellus.expression("y0 = x1", x=[None, half(0)]), "float16 0"),
        (
            lambda: ocellus.expression("y0 = x0 > x1 y1 = x0", [half(0, 1), half(2)], y=["uint8"]),
            "uint8 0 2, float16 0 2",
        ),
        (
            lambda: ocellus.convolution_backward(
                empty((0, 0, 7, 5)), empty((0, 4, 9, 7)), half(0, 4, 3, 3)
            ),
            "float32 0 4 9 7, float16 0 4 3 3, float32 0",
        ),
    ],
)
def test_outputs_are_allocated(call, expected):
    results = call()
    outputs = results if isinstance(results, tuple) else [results]
    assert ", ".join(" ".join(map(str, (y.dtype, *y.shape))) for y in outputs) == expected


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (
            lambda x: ocellus.layer_norm(x, x),
            InvalidError,
            "^layer_norm: weight has shape 2x3, but",
        ),
        (lambda x: ocellus.softmax(x, axis=2), InvalidError, "^softmax: axis is 2, but"),
        (lambda x: ocellus.softmax(x, axis=0.5), TypeError, "axis is 0.5, but must be an integer"),
        (lambda x: ocellus.softmax(x, axis=2**64), OverflowError, "axis is 1844"),
        (lambda x: ocellus.fill(y=x, value="1"), TypeError, "value is '1', but must be a number"),
        (lambda x: ocellus.softmax(np.ones(2)), TypeError, "x is of type ndarray, but .*asarray"),
        (lambda x: ocellus.softmax(None), TypeError, "x is None, but must be a tensor"),
        (lambda x: ocellus.softmax(x, y=np.ones(2)), TypeError, "y is of type ndarray"),
        (lambda x: ocellus.softmax(x, y=False), TypeError, "y is of type bool"),
        (lambda x: ocellus.softmax(x, context=0), TypeError, "must be an ocellus.Context"),
        (lambda x: ocellus.unary(x, function="none"), InvalidError, "one of relu, gelu,"),
        (lambda x: ocellus.dropout(Rng(1), x), TypeError, "required .*'probability'"),
        (lambda x: ocellus.dropout(1, x, probability=0), TypeError, "must be an ocellus.Rng"),
        (lambda x: ocellus.reduce(x, function="sum"), TypeError, "shape of y does not follow"),
        (lambda x: ocellus.matmul(x, x.T, beta=1), InvalidError, "c is read as well as written"),
        (lambda x: ocellus.binary(x, x.T, function="add"), InvalidError, r"b has \(3, 2\)"),
        (lambda x: ocellus.pool(x, function="max", window=[1] * 4), InvalidError, "has 4 entries"),
        (lambda x: ocellus.expression("y0 = x0 +", [x]), InvalidError, "column 10"),
        (lambda x: ocellus.expression("y0 = x1", [x]), InvalidError, "reads x1, which is missing"),
        (lambda x: ocellus.expression("y0 = x0", x), TypeError, "must be a list or a tuple"),
        (lambda x: ocellus.expression("y0 = x0", [x] * 9), InvalidError, "x has 9 entries"),
        (lambda x: Rng(-1), InvalidError, r"from 0 to 2\^64 - 1"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(empty((2, 3)))


def test_the_random_state_is_a_value():
    rng = Rng(seed=2**64 - 1, stream=3)
    whole = ocellus.random_uniform(copy.copy(rng), y=(4, 1)).numpy()
    first = ocellus.random_uniform(rng, y=(2, 1))
    with pytest.raises(InvalidError):
        ocellus.random_uniform(rng, y=(2, 1), high=-1)
    assert rng == Rng(2**64 - 1, 3, 2)
    second = ocellus.random_uniform(pickle.loads(pickle.dumps(rng)), y=(2, 1))
    np.testing.assert_array_equal(np.concatenate([first, second]), whole)
    assert len(set(whole.flat)) == 4
