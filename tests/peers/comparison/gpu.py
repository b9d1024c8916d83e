"""The comparison on a GPU, with PyTorch alone. PyTorch's CPU device can stand in, to test it."""

import sys

import pytorch
import torch
from operators import Rules, compare_operator

# A call takes as little as 0.1 ms, so the delay of a launch and a wait would pull ratios towards 1.
CALLS_PER_WAIT = 10


class GpuComparison:
    def __init__(self, torch_device, pace):
        self.device = torch.device(torch_device)
        count = torch.cuda.device_count()
        if self.device.type == "cuda" and (self.device.index or 0) >= count:
            sys.exit(
                f"PyTorch {torch.__version__} has no device {self.device}. "
                f"The number of CUDA devices that it finds is {count}."
            )
        torch.set_float32_matmul_precision("highest")  # No TF32.
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True  # cuDNN times its algorithms for each shape.
        peers = {"PyTorch": pytorch}
        self.rules = Rules(peers, self.device, CALLS_PER_WAIT, with_clblast=False, pace=pace)

    def describe(self, device):
        """Exits unless PyTorch's device is of the same kind as this OpenCL device."""
        is_cuda = self.device.type == "cuda"
        name = torch.cuda.get_device_name(self.device) if is_cuda else "the host's processor"
        kind = "GPU" if is_cuda else "CPU"
        if device["type"] != kind:
            sys.exit(
                f"PyTorch would run on {name}, but Ocellus on {device['name']}, which is no "
                f"{kind}. Name a {kind} in OCELLUS_DEVICE; `ocellus-autotune devices` lists them."
            )
        return {"opencl_device": device["name"], "torch_device": f"{name} ({self.device})"}

    def versions(self):
        return {"PyTorch": torch.__version__}

    def compare(self, bridge, line, rounds, with_copy):
        return compare_operator(bridge, line, self.rules, rounds, with_copy)
