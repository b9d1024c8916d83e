"""Contexts, threads, forks, signals, and sharing with PyOpenCL."""

import gc
import os
import signal
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import ocellus

VALUES = np.arange(12, dtype="float32").reshape(3, 4)


@contextmanager
def blocked(context, at_first):
    """Holds the queue up. Another thread calls at_first, and later lets the queue go."""
    queue = context.pyopencl_queue()
    event, has_ended = cl.UserEvent(queue.context), threading.Event()
    cl.enqueue_barrier(queue, [event])

    def release():
        time.sleep(0.1)
        at_first()
        has_ended.wait(0.5)
        event.set_status(cl.command_execution_status.COMPLETE)

    thread = threading.Thread(target=release)
    thread.start()
    yield event
    has_ended.set()
    thread.join()


@pytest.fixture
def interruptible():
    """A shell's background job starts with SIGINT ignored, and Python then leaves it so."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("wait", [ocellus.Tensor.numpy, lambda x: x.context.finish()])
def test_waiting_lets_other_threads_run_and_ctrl_c_ends_it(wait, interruptible):
    x = ocellus.asarray(VALUES)
    with blocked(x.context, lambda: os.kill(os.getpid(), signal.SIGINT)) as event:
        with pytest.raises(KeyboardInterrupt):
            wait(x)
        assert event.command_execution_status != cl.command_execution_status.COMPLETE
    np.testing.assert_array_equal(x, VALUES)


def test_a_wait_lasts_until_the_work_is_done():
    with blocked(ocellus.default_context(), lambda: None) as event:
        ocellus.finish()
        assert event.command_execution_status == cl.command_execution_status.COMPLETE


def test_threads_that_share_a_state_draw_other_numbers():
    rng = ocellus.Rng(1)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda _: ocellus.random_uniform(rng, y=(4, 1)), range(200)))
    assert len({part.numpy().tobytes() for part in parts}) == 200
    assert rng.offset == 800


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_refused_and_frees_nothing():
    x = ocellus.asarray(VALUES, context=ocellus.Context())
    if (child := os.fork()) == 0:
        refused = 0
        try:
            signal.alarm(10)
            for call in x.numpy, x.copy, x.context.finish, ocellus.Context:
                try:
                    call()
                except ocellus.UnsupportedError as error:
                    refused += "fork" in str(error)
            x = None
        finally:
            os._exit(refused)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 4
    np.testing.assert_array_equal(x, VALUES)


def test_contexts_are_chosen_and_kept_apart(tmp_path):
    devices = ocellus.devices()
    own = ocellus.Context(len(devices) - 1, cache_dir=tmp_path)
    assert own.device.name == devices[-1].name == ocellus.Context(own.device.name).device.name
    x = ocellus.asarray(VALUES)
    moved = ocellus.asarray(x, context=own)
    assert (x.context, moved.context) == (ocellus.default_context(), own)
    assert ocellus.softmax(moved[:0]).context is own
    with pytest.raises(ocellus.InvalidError, match="binary: b belongs to another context"):
        ocellus.binary(x, moved, function="add")
    with pytest.raises(ocellus.NoDeviceError, match="no such thing"):
        ocellus.Context("no such thing")

    ocellus.set_default_context(own)
    assert ocellus.empty(1).context is own
    ocellus.set_default_context(x.context)
    gone = weakref.ref(own)
    del own, moved
    gc.collect()
    assert gone() is None


def test_pyopencls_arrays_are_taken_without_a_copy():
    queue = cl.CommandQueue(ocellus.default_context().pyopencl_queue().context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    array = cl.array.to_device(queue, VALUES, allocator=pool)
    x = ocellus.asarray(array[1:])
    assert x.context.pyopencl_queue() == queue
    assert ocellus.asarray(array).context is x.context
    assert ocellus.asarray(array[::-1, 1::2]).strides == (-16, 8)
    x[1] = [-1, -2, -3, -4]
    assert array.get()[2, 3] == -4
    with pytest.raises(ocellus.InvalidError, match="cannot be made constant"):
        x.set_constant()

    back = x.to_pyopencl()
    del array, x
    assert pool.active_blocks == 1
    np.testing.assert_array_equal(back.get(), [VALUES[1], [-1, -2, -3, -4]])


def test_tensors_are_given_without_a_copy():
    x = ocellus.asarray(VALUES)
    array = x[2].to_pyopencl()
    array.set(-VALUES[0])
    assert x[2, 3].item() == -3
    assert ocellus.asarray(array).context is x.context
    assert x[::-1].T.to_pyopencl().strides == (4, -16)
    assert ocellus.asarray(x[:0].to_pyopencl()).shape == (0, 4)
    del x
    np.testing.assert_array_equal(array.get(), -VALUES[0])


def test_a_workload_is_prepared_and_tuned_from_inside(tmp_path):
    workload = tmp_path / "calls é.txt"
    workload.write_text("10 fill y=f32:1000\n")
    context = ocellus.Context(cache_dir=tmp_path / "cache")
    assert ocellus.prepare(workload, context=context).wait() == ocellus.Progress(1, 1, 1, 0, True)
    task = ocellus.tune(workload, budget=100, context=context)
    while not list(tmp_path.glob("cache/*/trials/*.json")):
        assert not task.wait(0.05).has_ended
    task.cancel()
    assert task.wait().has_ended
    with pytest.raises(ocellus.InvalidError, match="missing"):
        ocellus.tune(tmp_path / "missing", context=context)


def test_a_damaged_bundle_fails_no_call(tmp_path):
    (tmp_path / "damaged.json").write_text("{")
    context = ocellus.Context(bundled_exports=[tmp_path, "missing.json"])
    np.testing.assert_array_equal(ocellus.copy(ocellus.asarray(VALUES, context=context)), VALUES)
