"""The comparison on a CPU: with PyTorch, oneDNN and CLBlast, and on GPT-2."""

import dnnl  # isort: skip (It must come before PyTorch.)

import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import onednn
import pytorch
import torch
from gpt2 import compare_gpt2
from operators import Rules, compare_operator

RULES = Rules(
    {"PyTorch": pytorch, "oneDNN": onednn}, torch.device("cpu"), calls=1, with_clblast=True
)


class CpuComparison:
    def describe(self, device):
        """Exits unless the peers are comparable with this OpenCL device."""
        if device["type"] != "CPU":
            sys.exit(
                "The peers run on the CPU. Name a CPU device in OCELLUS_DEVICE, "
                "or give --torch-device cuda."
            )
        if device["compute_units"] != torch.get_num_threads():
            sys.exit(
                f"The device has {device['compute_units']} threads, "
                f"but the peers have {torch.get_num_threads()}."
            )
        return {
            "processor": re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1]
            or device["name"],
            "instructions": torch.backends.cpu.get_cpu_capability(),
            "threads": device["compute_units"],
        }

    def versions(self):
        clblast = subprocess.check_output(["pkg-config", "--modversion", "clblast"], text=True)
        return {
            "PyTorch": version("torch"),
            "transformers": version("transformers"),
            "oneDNN": dnnl.version(),
            "CLBlast": clblast.strip(),
        }

    def compare(self, bridge, line, rounds, with_copy):
        if line.startswith("gpt2"):
            return compare_gpt2(bridge, line, rounds)
        return compare_operator(bridge, line, RULES, rounds, with_copy)
