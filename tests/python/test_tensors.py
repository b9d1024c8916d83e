"""Tensors against NumPy. Most views are judged by their strides, which needs no kernel."""

import copy
import gc
import pickle
import random

import ml_dtypes
import numpy as np
import pytest

import ocellus
from ocellus import InvalidError, _native

BASE = np.arange(2 * 3 * 4 * 5, dtype="float32").reshape(2, 3, 4, 5)


def elements_of(view):
    """Those that a view of BASE's tensor names."""
    offset = _native.unpack_view(view._view)[1]
    return np.ndarray(view.shape, "float32", BASE, offset, view.strides)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def random_key(draw):
    def bound():
        return draw.choice([None, 2**70, *range(-6, 7)])

    def entry():
        step = draw.choice([None, 1, 2, -1, -2, 2**70])
        return draw.choice([slice(bound(), bound(), step)] * 4 + [draw.randint(-3, 3), None, ...])

    return tuple(entry() for _ in range(draw.randint(0, 3)))


def test_chains_of_views_are_numpys():
    draw, base, compared = random.Random(1), ocellus.asarray(BASE), 0
    for _ in range(3000):
        ours, theirs = base, BASE
        for _ in range(2):
            key = random_key(draw)
            try:
                expected = np.asarray(theirs[key])
            except IndexError:
                with pytest.raises(IndexError):
                    ours[key]
                break
            if expected.ndim > 8:
                break
            order = draw.sample(range(-expected.ndim, 0), expected.ndim)
            ours, theirs = ours[key].transpose(order), expected.transpose(order)
            assert_same(elements_of(ours), theirs)
            compared += theirs.size > 1
    assert compared > 1000


def test_other_views_are_numpys():
    x = ocellus.asarray(BASE)
    assert_same(elements_of(x.T), BASE.T)
    assert_same(elements_of(x.mT), BASE.swapaxes(-1, -2))
    assert_same(elements_of(x.transpose(1, 0, 3, 2)), BASE.transpose(1, 0, 3, 2))
    assert_same(elements_of(x[::-1].reshape(2, -1)), BASE[::-1].reshape(2, -1))
    assert_same(elements_of(x[np.int64(1), :1].broadcast_to((2, 4, 5))), BASE[1, [0, 0]])
    assert_same(x.view("int32").numpy(), BASE.view("int32"))
    assert [row.shape for row in x] == [(3, 4, 5)] * 2
    assert (len(x), x.ndim, x.size, x.nbytes, x.strides) == (2, 4, 120, 480, BASE.strides)


def test_reshape_copies_only_if_it_must():
    x = ocellus.asarray(BASE.reshape(24, 5))
    with pytest.raises(InvalidError, match="without a copy"):
        x[::-1].reshape(-1, copy=False)
    with pytest.raises(InvalidError, match="does not have the 120 elements"):
        x.reshape(7, 7)
    view, flipped, duplicate = x.reshape(-1), x[::-1].reshape(-1), copy.copy(x)
    x[0] = [9, 8, 7, 6, 5]
    assert view[0].item() == 9
    assert duplicate[0, 0].item() == 0
    assert_same(flipped.numpy(), BASE.reshape(24, 5)[::-1].reshape(-1))


def test_assignment_broadcasts_and_may_overlap():
    expected = BASE.reshape(24, 5).copy()
    x = ocellus.asarray(expected)
    for target in x, expected:
        target[1:] = target[:-1]
        target[:2] = np.arange(5).reshape(1, 1, 5)
    assert_same(np.asarray(x), expected)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda x: x[2], IndexError, "the index is 2, but axis 0 has extent 2"),
        (lambda x: x[[0, 1]], IndexError, "no list; ocellus.gather"),
        (lambda x: x[True], IndexError, "no bool"),
        (lambda x: x[::0], ValueError, "step cannot be zero"),
        (lambda x: x[(None,) * 5], InvalidError, "at most 8 axes, not 9"),
        (lambda x: x.transpose(0, 0, 1, 2), InvalidError, "each of"),
        (lambda x: x.swapaxes(0, 4), InvalidError, "axis is 4, but the tensor has rank 4"),
        (lambda x: len(x[0, 0, 0, 0]), TypeError, "no length"),
        (lambda x: x.view("int8"), InvalidError, "whose size differs"),
        (bool, InvalidError, "must have one element"),
        (pickle.dumps, TypeError, "cannot be pickled"),
        (lambda x: ocellus.empty(-1), InvalidError, "-1"),
        (lambda x: ocellus.empty(2**50), ocellus.UnsupportedError, "largest buffer"),
        (lambda x: ocellus.empty(1, "f32"), TypeError, "cannot have the type 'f32'"),
        (lambda x: ocellus.asarray(np.ones(2)), TypeError, "cannot have the type float64"),
        (lambda x: ocellus.asarray(BASE, "q8_0"), InvalidError, "nothing is quantised"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(ocellus.asarray(BASE))


@pytest.mark.parametrize(
    "array",
    [
        *(BASE.astype(name) for name in ("float16", "int8", "uint8", "int16", "int32", "int64")),
        BASE.astype(ml_dtypes.bfloat16),
        BASE.astype(">f4"),
        BASE[::-1, :, ::2].T,
        np.broadcast_to(np.float32(3), (2, 2)),
        np.frombuffer(b"\0" + BASE.tobytes(), "float32", offset=1),
        np.float32(7),
        np.empty((3, 0, 2), "int16"),
    ],
)
def test_arrays_come_back(array):
    assert_same(ocellus.asarray(array).numpy(), np.asarray(array, array.dtype.newbyteorder("=")))


def test_python_values_get_a_type():
    found = [ocellus.asarray(value).dtype for value in (0.5, [1, 2], [True])]
    assert found == ["float32", "int64", "uint8"]


def test_blocks_are_taken_as_bytes_and_decoded():
    values = np.arange(-64, 64, dtype="int8").reshape(2, 2, 32)
    scales = np.full((2, 2, 1), 0.5, "float16")
    rows = np.concatenate([scales.view("uint8"), values.view("uint8")], -1).reshape(2, -1)
    blocks = ocellus.asarray(rows, "q8_0")
    assert (blocks.shape, blocks.dtype) == ((2, 2), ocellus.dtype("q8_0"))
    assert_same(ocellus.asarray(blocks.numpy()).numpy().view("uint8"), rows)
    assert_same(ocellus.copy(blocks).numpy(), values.reshape(2, 64).astype("float32") / 2)


def test_a_view_outlives_its_tensor_and_its_contexts_name():
    view = ocellus.asarray(BASE, context=ocellus.Context())[1]
    gc.collect()
    others = [ocellus.asarray(-BASE, context=view.context) for _ in range(8)]
    assert_same(view.numpy(), BASE[1])
    assert_same(others[-1].numpy(), -BASE)


def test_a_constant_is_not_written():
    x = ocellus.asarray(BASE).set_constant()
    with pytest.raises(InvalidError, match="constant"):
        x[0] = BASE[1]
    x.set_constant(False)[0] = BASE[1]
    assert_same(x[0].numpy(), BASE[1])
