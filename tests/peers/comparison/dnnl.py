"""oneDNN 3's C interface, on PyTorch's tensors. Its small handles last until the process ends."""

import ctypes
import os
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

# Before PyTorch, whose older C++ library it could not share.
library = ctypes.CDLL(os.environ["ONEDNN_LIBRARY"])
library.dnnl_version.restype = ctypes.POINTER(c_int * 3)
library.dnnl_primitive_desc_query_md.restype = c_void_p
library.dnnl_memory_desc_get_size.restype = c_size_t

import torch

# From dnnl_types.h.
TYPES = {torch.float16: 1, torch.bfloat16: 2, torch.float32: 3}
CPU = IN_ORDER = 1
UNIMPLEMENTED = 3
IMPLEMENTATION, ARGUMENT_LAYOUT = 8, 0xFF
ANY, NCHW, CHANNELS_LAST, CHANNELS_BY_16, CHANNELS_BY_8 = 0x1, 0x5, 0x16, 0x4E, 0x66
TRAINING, INFERENCE, BACKWARD = 0x40, 0x60, 0x80
ARGUMENTS = {
    "src": 0x1,
    "src_1": 0x2,
    "dst": 0x11,
    "weights": 0x21,
    "bias": 0x29,
    "mean": 0x31,
    "variance": 0x32,
    "scale": 0x33,
    "shift": 0x34,
    "workspace": 0x40,
    "diff_src": 0x81,
    "diff_dst": 0x91,
    "diff_weights": 0xA1,
    "diff_scale": 0xFF,
    "diff_shift": 0x100,
    "first": 0x400,
    "second": 0x401,
}


def version():
    return ".".join(map(str, library.dnnl_version().contents))


def call(name, *arguments):
    """Raises NotImplementedError where oneDNN has no kernel for this processor and these types."""
    converted = (ctypes.c_float(a) if isinstance(a, float) else a for a in arguments)
    status = getattr(library, f"dnnl_{name}")(*converted)
    if status:
        error = NotImplementedError if status == UNIMPLEMENTED else RuntimeError
        raise error(f"dnnl_{name} returned {status}")


def create(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle


engine = create("engine_create", CPU, c_size_t(0))
stream = create("stream_create", engine, IN_ORDER)


def layout(tensor, tag=None):
    """The tensor's own layout, or its shape and type in the layout that a tag names."""
    if tensor.dtype not in TYPES:
        raise NotImplementedError(tensor.dtype)
    common = tensor.ndim, integers(tensor.shape), TYPES[tensor.dtype]
    if tag:
        return create("memory_desc_create_with_tag", *common, tag)
    return create("memory_desc_create_with_strides", *common, integers(tensor.stride()))


def describe(kind, *arguments, suffix=""):
    return create(f"{kind}_primitive_desc_create{suffix}", engine, *arguments, None)


def layout_for(description, argument):
    query = library.dnnl_primitive_desc_query_md
    return c_void_p(query(description, ARGUMENT_LAYOUT, ARGUMENTS[argument]))


def implementation(description):
    """The kernel's name, such as "jit:avx512_core"."""
    name = c_char_p()
    call("primitive_desc_query", description, IMPLEMENTATION, 0, byref(name))
    return name.value.decode()


def integers(values):
    return (c_int64 * 12)(*values)


class Memory:
    """A tensor, or new memory in one of oneDNN's own layouts."""

    def __init__(self, tensor=None, own_layout=None):
        self.layout = own_layout or layout(tensor)
        size = library.dnnl_memory_desc_get_size(self.layout)
        self.tensor = torch.zeros(size, dtype=torch.uint8) if own_layout else tensor
        self.handle = create("memory_create", self.layout, engine, c_void_p(self.tensor.data_ptr()))


class Argument(ctypes.Structure):
    _fields_ = [("number", c_int), ("memory", c_void_p)]


class Primitive:
    """A primitive that is bound to its arguments, which are tensors or Memory."""

    def __init__(self, description, **arguments):
        self.memories = {
            ARGUMENTS[name]: given if isinstance(given, Memory) else Memory(given)
            for name, given in arguments.items()
        }
        pairs = [Argument(number, memory.handle) for number, memory in self.memories.items()]
        self.arguments = (Argument * len(pairs))(*pairs)
        self.handle = create("primitive_create", description)

    def __call__(self):
        call("primitive_execute", self.handle, stream, len(self.arguments), self.arguments)
        call("stream_wait", stream)

    def __del__(self, destroy=library.dnnl_primitive_destroy):
        destroy(getattr(self, "handle", None))


def reorder(source, destination):
    layouts = source.layout, engine, destination.layout, engine
    description = create("reorder_primitive_desc_create", *layouts, None)
    return Primitive(description, src=source, dst=destination)


def laid_out(tensor, own_layout):
    memory = Memory(own_layout=own_layout)
    reorder(Memory(tensor), memory)()
    return memory
