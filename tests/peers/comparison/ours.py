"""Problems with their data and the reference's verdict, through ../bridge/bridge.h."""

import ctypes
import json
from ctypes import c_bool, c_char_p, c_int, c_int32, c_int64, c_void_p
from types import SimpleNamespace

import torch
from inputs import fill_inputs
from rounds import batch

TYPES = {
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "u8": torch.uint8,
    "i32": torch.int32,
    "i64": torch.int64,
}

SIGNATURES = {
    "ocellus_context_create": (c_int, c_void_p, c_void_p),
    "ocellus_finish": (c_int, c_void_p),
    "ocellus_last_error": (c_char_p,),
    "trial_open": (c_void_p, c_void_p, c_char_p),
    "trial_close": (None, c_void_p),
    "trial_describe": (c_char_p, c_void_p),
    "trial_judge": (c_int, c_void_p),
    "trial_copy": (c_int, c_void_p, c_bool),
    "gpt2_open": (c_void_p, c_void_p, c_char_p, c_void_p, c_int64, c_int64),
    "gpt2_close": (None, c_void_p),
    "gpt2_next": (c_int32, c_void_p, c_int64, c_int64),
    "resnet_open": (c_void_p, c_void_p, c_char_p, c_void_p, c_int64, c_int64, c_int64),
    "resnet_close": (None, c_void_p),
    "resnet_classify": (None, c_void_p, c_void_p),
}


class Bridge:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        for name, (result, *parameters) in SIGNATURES.items():
            function = getattr(self.c, name)
            function.restype, function.argtypes = result, parameters
        self.context = c_void_p()
        self.check(self.c.ocellus_context_create(None, ctypes.byref(self.context)))

    def check(self, failed):
        if failed:
            raise RuntimeError(self.c.ocellus_last_error().decode())

    def finish(self):
        self.check(self.c.ocellus_finish(self.context))


def view(tensor, when):
    dtype = TYPES[tensor["dtype"]]
    axes = zip(tensor["shape"], tensor["strides"], strict=True)
    span = 1 + sum((extent - 1) * stride for extent, stride in axes)
    memory = (ctypes.c_char * (span * dtype.itemsize)).from_address(tensor[when])
    return torch.frombuffer(memory, dtype=dtype).as_strided(tensor["shape"], tensor["strides"])


class Trial:
    """A problem with its data. Its tensors last until it is closed."""

    def __init__(self, bridge, line):
        self.bridge = bridge
        self.handle = bridge.c.trial_open(bridge.context, line.encode())
        bridge.check(not self.handle)
        self.facts = SimpleNamespace(**json.loads(bridge.c.trial_describe(self.handle)))
        tensors = self.facts.tensors.items()
        inputs = {name: view(t, "before") for name, t in tensors if t["read"]}
        fill_inputs(self.facts.operator, self.facts.scalars, inputs)

    def close(self):
        self.bridge.c.trial_close(self.handle)

    def arguments(self, device):
        """The scalars, and a fresh copy of each tensor on a device, for a peer to work on."""
        tensors = self.facts.tensors.items()
        copies = {name: view(t, "before").to(device, copy=True) for name, t in tensors}
        return self.facts.scalars | copies

    def judged_outputs(self):
        """What a call from C gives. It raises unless the reference agrees."""
        self.bridge.check(self.bridge.c.trial_judge(self.handle))
        return {name: view(t, "after") for name, t in self.facts.tensors.items() if t["written"]}

    def timed_copy(self, by_driver, calls):
        def enqueue():
            self.bridge.check(self.bridge.c.trial_copy(self.handle, by_driver))

        return batch(enqueue, self.bridge.finish, calls)
