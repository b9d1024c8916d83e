"""Times whole runs of two examples, with their compiling and their peak memory.

    python3 tests/benchmarks/whole_runs.py gpt2 build MODEL_FOLDER
    python3 tests/benchmarks/whole_runs.py first-token build MODEL.gguf

The second needs the llama.cpp that `./run llama` builds.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

GPT2_ROUNDS = 21
FIRST_TOKEN_ROUNDS = 5
SHORT_PROMPT = [str(1000 + i) for i in range(10)]
LONG_PROMPT = [str(1000 + i) for i in range(1000)]
PRINTED_FIGURES = {"prompt s": r"tokens in ([\d.]+) s", "tokens/s": r"generation: ([\d.]+)"}


def run(command, caches):
    """Returns a run's figures by their names. Ours and the driver's caches are under `caches`."""
    environment = os.environ | {
        "OCELLUS_CACHE_DIR": f"{caches}/ocellus",
        "POCL_CACHE_DIR": f"{caches}/pocl",
    }
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.monotonic()
        child = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(child.pid, 0)
        figures = {"whole s": time.monotonic() - start, "peak MB": usage.ru_maxrss * 1024 / 1e6}
        log.seek(0)
        printed = log.read()
    if status != 0:
        sys.exit(f"{printed[-3000:]}\n{command[0]} failed")
    for name, pattern in PRINTED_FIGURES.items():
        if found := re.search(pattern, printed):
            figures[name] = float(found[1])
    return figures


def print_runs(label, runs):
    print(label)
    for name in runs[0]:
        values = [figures[name] for figures in runs]
        print(f"  {name:9} {median(values):.4g} ({min(values):.4g} to {max(values):.4g})")


def time_gpt2(build, model, folder):
    program = build / "bin/gpt2"
    short = [program, model, *SHORT_PROMPT]
    workload = folder / "workload.txt"
    run(["env", f"OCELLUS_RECORD={workload}", *short], folder / "tuned")
    tune = [build / "bin/ocellus-autotune", "tune", "--budget", "45", "--workload", workload]
    run(tune, folder / "tuned")

    cases = {
        "f32, untuned": (short, folder / "untuned"),
        "f32, tuned": (short, folder / "tuned"),
        "f16, untuned": ([*short, "--f16"], folder / "untuned"),
        "f32, a long prompt": ([program, "--tokens=1", model, *LONG_PROMPT], folder / "untuned"),
    }
    first_runs = [run(*case) for case in cases.values()]
    print_runs("f32, with empty caches", first_runs[:1])
    runs = {label: [] for label in cases}
    for _ in range(GPT2_ROUNDS):
        # In a fixed order, a case would always inherit the state that the same other one leaves.
        for label in random.sample(list(cases), len(cases)):
            runs[label].append(run(*cases[label]))
    for label in cases:
        print_runs(label, runs[label])


def time_first_token(build, model, folder):
    os.environ["GGML_BACKEND_PATH"] = str(build.resolve() / "lib/libggml-ocellus.so")
    command = [build / "llama/native/bin/llama-completion", "--model", model, "--predict", "1"]
    command += ["--device", "Ocellus0", "--prompt", "Why do bees dance?", "--single-turn"]
    command += ["--jinja", "--ctx-size", "4096"]
    runs = [run(command, folder / str(i)) for i in range(FIRST_TOKEN_ROUNDS)]
    print_runs("With empty caches", runs)


def main():
    benchmarks = {"gpt2": time_gpt2, "first-token": time_first_token}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("model", type=Path)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmarks[asked.benchmark](asked.build, asked.model, Path(folder))


if __name__ == "__main__":
    main()
