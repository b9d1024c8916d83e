"""Compares the ggml back end with llama.cpp's own for the CPU, and prints tables in Markdown.

The two take turns, with the same threads. A speed is the median of the rounds, in tokens a second.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

FORMATS = ["Q4_0", "Q8_0", "Q4_K_M"]
MODELS = ["SmolLM2", "generated"]
TEXT = Path(__file__).parents[3] / "docs" / "architecture.md"


def run(options, is_ours, program, model, *arguments):
    """Returns a program's output and its peak resident memory in MiB."""
    environment = {"POCL_AFFINITY": "1", **os.environ}
    environment["POCL_MAX_PTHREAD_COUNT"] = str(options.threads)
    command = [options.programs / program, "-m", options.folder / f"{model}.gguf"]
    command += ["-t", options.threads, "-fa", options.flash_attention, *arguments]
    if is_ours:
        command += ["--device", options.device]
    else:
        del environment["GGML_BACKEND_PATH"]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = subprocess.Popen(map(str, command), env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        log.seek(0)
        if status != 0:
            sys.exit(f"{log.read()[-3000:]}\n{program} failed on {model}")
        return log.read(), usage.ru_maxrss / 1024


def bench(options, is_ours, model):
    """Returns each test's speed by its name, and the peak memory."""
    arguments = ["-p", options.prompts, "-n", options.tokens, "-r", 1, "-o", "jsonl"]
    output, memory = run(options, is_ours, "llama-bench", model, *arguments)
    tests = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    speeds = {
        f"pp{test['n_prompt']}" if test["n_prompt"] else f"tg{test['n_gen']}": test["avg_ts"]
        for test in tests
    }
    return speeds | {"memory": memory}


def alternate(options, model, rounds):
    """Returns our medians and the CPU back end's. A first run compiles the kernels."""
    bench(options, True, model)
    results = [[bench(options, is_ours, model) for is_ours in (True, False)] for _ in range(rounds)]
    return [
        {name: median(result[name] for result in side) for name in side[0]}
        for side in zip(*results, strict=True)
    ]


def print_row(*cells, is_header=False):
    print("\n" * is_header + "| " + " | ".join(cells) + " |", flush=True)
    if is_header:
        print_row(*["---"] * len(cells))


def compare_speed(options):
    # What a model of next to no weights takes more is the driver's own memory.
    ours, theirs = alternate(options, f"tiny-{options.formats[0]}", 1)
    driver = ours["memory"] - theirs["memory"]
    tests = [name for name in ours if name != "memory"]
    print(f"Ocellus / the CPU back end. The driver's own {driver:.0f} MiB are left out of ours.")
    print_row("Model", "Format", *tests, "Peak MiB", is_header=True)
    for model in options.models:
        for kind in options.formats:
            ours, theirs = alternate(options, f"{model}-{kind}", options.rounds)
            ours["memory"] -= driver
            cells = [f"{ours[n]:.0f} / {theirs[n]:.0f} = {ours[n] / theirs[n]:.2f}x" for n in ours]
            print_row(model, kind, *cells)


def perplexity(options, is_ours, model):
    arguments = ["-f", TEXT, "-c", 512, "-b", 512, "--chunks", options.chunks]
    output, _ = run(options, is_ours, "llama-perplexity", model, *arguments)
    found = re.search(r"Final estimate: PPL = ([\d.]+)", output)
    return float(found[1]) if found else sys.exit(f"{output[-3000:]}\n{model} has no perplexity")


def compare_perplexity(options):
    """Returns whether all are within 1%."""
    print_row("SmolLM2's perplexity", "Ocellus", "CPU back end", "Difference", is_header=True)
    differences = []
    for kind in options.formats:
        ours, theirs = (perplexity(options, side, f"SmolLM2-{kind}") for side in (True, False))
        differences.append(ours / theirs - 1)
        print_row(kind, f"{ours:.3f}", f"{theirs:.3f}", f"{differences[-1]:+.2%}")
    return all(abs(difference) < 0.01 for difference in differences)


def main():
    parser = argparse.ArgumentParser(
        "./run compare-llama",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--programs", type=Path, help=argparse.SUPPRESS)
    add("--folder", type=Path, help=argparse.SUPPRESS)
    add("--models", nargs="+", choices=MODELS, default=MODELS, help="the models to time")
    add("--formats", nargs="+", choices=FORMATS, default=FORMATS, help="their weights")
    add("--prompts", default="128,512", help="the lengths of prompts; 0 for none")
    add("--tokens", type=int, default=64, help="the tokens to generate")
    add("--rounds", type=int, default=3, help="0 skips the timings")
    add("--chunks", type=int, default=6, help="of 512 tokens, for the perplexity; 0 skips it")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both, and PoCL")
    add("--flash-attention", choices=["auto", "on", "off"], default="auto", help="for both")
    add("--device", default="Ocellus0", help="as llama-bench --list-devices names it")
    options = parser.parse_args()
    if options.rounds > 0:
        compare_speed(options)
    if options.chunks > 0 and not compare_perplexity(options):
        sys.exit("a perplexity differs by 1% or more")


if __name__ == "__main__":
    main()
