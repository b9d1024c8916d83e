"""Judges the guesses for GPUs by their plans, and by the code that each vendor's compiler makes.

    main.py AUTOTUNE TOOLS [PROBLEM...]

Without problems it takes all built-in benchmarks, and those of problems.txt. run.sh fetches TOOLS.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import compilers

# A problem is large from either of these on.
LARGE_BYTES = 16e6
LARGE_OPERATIONS = 5e8

WIDE_LOAD_BYTES = 16
TURNS = 4

HERE = Path(__file__).parent


@dataclass
class Device:
    name: str  # Of a built-in description, or of a file here.
    compiler: Callable
    model: str  # As the compiler names it.
    cores: int  # A work-group runs on one: an SM, a WGP or an Xe-core. Each has 128 f32 lanes.
    only_own_instructions: bool = False  # Another device stands for its other guesses.


DEVICES = [
    Device("nvidia-h100", compilers.nvidia, "sm_90", 132),
    Device("amd-rx6800", compilers.amd, "gfx1030", 30),
    Device("amd-rx7900", compilers.amd, "gfx1100", 48, only_own_instructions=True),
    Device("intel-a770", compilers.intel, "acm-g10", 32),
    Device("intel-max.json", compilers.intel, "pvc", 56, only_own_instructions=True),
]


def uses_matrix_unit(plan):
    return plan.get("needs") == "a matrix unit"


def multiplies_bytes(plan):
    return any("BYTE_PRODUCTS" in launch["options"] for launch in plan["launches"])


def is_judged(device, plan):
    is_wanted = multiplies_bytes(plan) or not device.only_own_instructions
    return uses_matrix_unit(plan) or (plan["origin"] == "guess" and is_wanted)


def has_turn(number):
    """With TEST_SHARE set to a digit, as in CI, the operators take turns."""
    share = os.environ.get("TEST_SHARE", "all")
    return share == "all" or number % TURNS == int(share, 16) % TURNS


def explain(autotune, device, problems, folder):
    def ask(*arguments):
        options = ["--json", "--every-variant", "--as", device.name, "--write-source", folder]
        command = [autotune, "explain", *options, *arguments]
        done = subprocess.run(command, check=False, stdout=subprocess.PIPE, cwd=HERE)
        if done.returncode != 0:
            sys.exit(done.returncode)  # The utility has said why.
        return [plan for plan in json.loads(done.stdout)["explanations"] if is_judged(device, plan)]

    if problems:
        return ask(*problems)
    operators = (HERE / "../../src/ops/list.def").read_text().split("\nOPERATOR(")[1:]
    names = [line.partition(")")[0] for line in operators]
    names = [name for number, name in enumerate(names) if has_turn(number)]
    listed = ask("--workload", "problems.txt")
    return ask(*names) + [plan for plan in listed if plan["problem"].split()[0] in names]


def build(device, source, tools):
    with tempfile.TemporaryDirectory() as folder:
        return device.compiler(device.model, Path(source), tools, folder)


def leaves_idle(device, launches):
    return not any(
        2 * launch["groups"] >= device.cores
        and 2 * launch["groups"] * launch["group_size"] >= 128 * device.cores
        for launch in launches
    )


def has_wide_loads(code):
    """Wide ones need only be a part of the listing's, since tails and small tensors take others."""
    by_size = {size: size * count for size, count in code.global_loads.items()}
    wide = sum(total for size, total in by_size.items() if size >= WIDE_LOAD_BYTES)
    return wide > sum(by_size.values()) / 4


def faults_of(device, plan, codes):
    if "note" in plan:
        return [plan["note"]]
    faults = [
        f"{launch['kernel']} spills"
        for launch, code in zip(plan["launches"], codes, strict=True)
        if code.spilled_bytes
    ]
    is_large = plan["traffic_bytes"] >= LARGE_BYTES or plan["operations"] >= LARGE_OPERATIONS
    if is_large and leaves_idle(device, plan["launches"]):
        faults.append("most of the device is idle")
    if plan["aligned_input_bytes"] >= 1e6 and not any(map(has_wide_loads, codes)):
        faults.append("its loads from dense, aligned data are narrow")
    if uses_matrix_unit(plan) and not any(code.matrix_instructions for code in codes):
        faults.append("it has no matrix instruction")
    if multiplies_bytes(plan) and not any(code.byte_products for code in codes):
        faults.append("it has no instruction for products of bytes")
    return faults


ROW = "  {:<24} {:>14} {:>9} {:>6} {:>7} {:>6} {:>9}  {}"
HEADINGS = [
    "kernel",
    "groups",
    "registers",
    "spill",
    "private",
    "local",
    "mul/load",
    "global loads",
]


def print_launch(launch, code):
    loads = sorted(code.global_loads.items(), reverse=True)
    print(
        ROW.format(
            launch["kernel"],
            f"{launch['groups']} x {launch['group_size']}",
            code.registers,
            code.spilled_bytes,
            code.private_bytes,
            code.local_bytes,
            "{}/{}".format(*code.inner_loop) if code.inner_loop else "-",
            ", ".join(f"{count} x {size} B" for size, count in loads),
        )
    )


def judge(device, plans, tools):
    """Prints the device's table, and returns its faults."""
    sources = sorted({launch["source"] for plan in plans for launch in plan["launches"]})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = pool.map(lambda source: build(device, source, tools), sources)
        code_of = dict(zip(sources, built, strict=True))
    print(f"\n{device.name}\n{ROW.format(*HEADINGS)}")
    faults = []
    for plan in plans:
        print(plan["problem"])
        codes = [code_of[launch["source"]] for launch in plan["launches"]]
        for launch, code in zip(plan["launches"], codes, strict=True):
            print_launch(launch, code)
        faults += [f"{device.name}: {plan['problem']}: {f}" for f in faults_of(device, plan, codes)]
    return faults


def main(autotune, tools, *problems):
    faults = []
    for device in DEVICES:
        with tempfile.TemporaryDirectory() as folder:
            plans = explain(Path(autotune).resolve(), device, problems, folder)
            faults += judge(device, plans, Path(tools).resolve())
    print("", *faults, f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
