"""CLBlast's product of two f32 matrices, on the buffers and the queue of the package's tensors."""

import ctypes
from ctypes import c_float, c_size_t, c_void_p

ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112


def matrix(tensor):
    """Its buffer, its offset and its leading dimension."""
    array = tensor.to_pyopencl()
    return c_void_p(array.base_data.int_ptr), c_size_t(0), c_size_t(max(array.strides) // 4)


def product(a, b, c):
    """Returns a function that enqueues it."""
    sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    forms = ROW_MAJOR, PLAIN, PLAIN if b.strides[1] == 4 else TRANSPOSED
    sizes = [c_size_t(size) for size in (*c.shape, a.shape[1])]
    operands = c_float(1), *matrix(a), *matrix(b), c_float(0), *matrix(c)
    queue = c_void_p(c.context.pyopencl_queue().int_ptr)

    def enqueue():
        if status := sgemm(*forms, *sizes, *operands, ctypes.byref(queue), None):
            raise RuntimeError(f"CLBlast failed with {status}")

    return enqueue
