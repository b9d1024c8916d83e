"""Makes a trial's call through the Python package, as the peers' calls are made through theirs."""

import inspect
from functools import cache, partial

import torch
from ours import TYPES, view

import ocellus

# Tensors cross as integers, since NumPy has no bfloat16 of its own.
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


@cache
def context_for(ignore_tuning):
    return ocellus.Context(ignore_tuning=True) if ignore_tuning else ocellus.default_context()


def upload(facts, context):
    """It keeps the order that the axes have in memory."""
    host = view(facts, "before")
    order = sorted(range(host.ndim), key=host.stride, reverse=True)
    if not host.permute(order).is_contiguous():
        raise RuntimeError(f"the strides {host.stride()} leave gaps, which a copy would lose")
    bits = ocellus.asarray(host.permute(order).view(BITS[host.itemsize]).numpy(), context=context)
    tensor = bits.view(str(host.dtype).removeprefix("torch."))
    back = [order.index(axis) for axis in range(host.ndim)]
    return tensor.transpose(back).set_constant(facts["constant"])


def download(tensor, facts):
    """It reads the memory as it lies, and so needs no kernel."""
    dtype = TYPES[facts["dtype"]]
    order = sorted(range(tensor.ndim), key=tensor.strides.__getitem__, reverse=True)
    bits = tensor.transpose(order).view(str(BITS[dtype.itemsize]).removeprefix("torch.")).numpy()
    return torch.from_numpy(bits).view(dtype).as_strided(facts["shape"], facts["strides"])


def with_lists(tensors):
    """An expression's x0, x1 and so on are entries of one argument."""
    arguments = {}
    for name, tensor in tensors.items():
        if name[-1].isdigit():
            entries = arguments.setdefault(name[:-1], [])
            entries += [None] * (int(name[-1]) - len(entries)) + [tensor]
        else:
            arguments[name] = tensor
    return arguments


class Call:
    """With a fresh copy of the trial's tensors on the device."""

    def __init__(self, trial, ignore_tuning=False):
        self.facts, self.context = trial.facts, context_for(ignore_tuning)
        described = self.facts.tensors
        # Those that are the same view have one address.
        distinct = {facts["before"]: facts for facts in described.values()}
        uploaded = {address: upload(facts, self.context) for address, facts in distinct.items()}
        self.tensors = {name: uploaded[facts["before"]] for name, facts in described.items()}
        function = getattr(ocellus, self.facts.operator)
        state = {"rng": ocellus.Rng(0)} if "rng" in inspect.signature(function).parameters else {}
        self.enqueue = partial(function, **self.facts.scalars, **with_lists(self.tensors), **state)

    def results_of(self, enqueue):
        enqueue()
        written = {name: facts for name, facts in self.facts.tensors.items() if facts["written"]}
        return {name: download(self.tensors[name], facts) for name, facts in written.items()}
