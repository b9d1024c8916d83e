"""The comparison on a CPU: with PyTorch, oneDNN and CLBlast, and on whole models."""

import dnnl  # isort: skip (It must come before PyTorch.)

import re
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import onednn
import pytorch
import tinygrad_opencl
import torch
from gpt2 import compare_gpt2
from image_problems import FOR_TINYGRAD
from operators import Rules, compare_operator
from resnet import compare_resnet
from rounds import QUICK
from training import compare_training

RULES = Rules(
    {"PyTorch": pytorch, "oneDNN": onednn}, torch.device("cpu"), calls=1, with_clblast=True
)
IMAGE_RULES = replace(RULES, with_clblast=False, pace=QUICK)
TINYGRAD_RULES = replace(IMAGE_RULES, peers=RULES.peers | {"tinygrad": tinygrad_opencl})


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
        if line.startswith("training"):
            return compare_training(line, rounds)
        return compare_operator(bridge, line, RULES, rounds, with_copy)


class CpuImageComparison(CpuComparison):
    def __init__(self):
        # Touching a new page costs more than most layers spend on it, and a short turn would count
        # that against whoever allocates. compare.sh makes malloc keep these pages.
        torch.zeros(2 << 30, dtype=torch.uint8)

    def describe(self, device):
        setup = super().describe(device)
        if (name := tinygrad_opencl.device_name()) != device["name"]:
            sys.exit(f"tinygrad would run on {name}, but Ocellus on {device['name']}.")
        return setup

    def versions(self):
        return {
            "PyTorch": version("torch"),
            "oneDNN": dnnl.version(),
            "tinygrad": version("tinygrad"),
            "ONNX Runtime": version("onnxruntime"),
        }

    def compare(self, bridge, line, rounds, with_copy):
        if line.startswith("resnet50"):
            return compare_resnet(bridge, line, rounds)
        rules = TINYGRAD_RULES if line in FOR_TINYGRAD else IMAGE_RULES
        return compare_operator(bridge, line, rules, rounds, with_copy)
