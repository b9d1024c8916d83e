"""Checks the guesses on shapes that they were not made for.

    python3 tests/benchmarks/guesses.py random build/bin
    python3 tests/benchmarks/guesses.py sizes build/bin

`random` tunes problems of random shapes, and times each guess beside the tuned choice. `sizes`
times the guesses along ranges of one extent, and finds sizes that are slow beside their neighbours.
"""

import argparse
import json
import math
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

ELEMENTS = 3 << 20
SWEEPS = 3

# Each takes the extent that varies, and another that keeps the number of elements about the same.
ROW_PROBLEMS = [
    "layer_norm x=f32:{other}x{size} weight bias",
    "rms_norm x=bf16:{other}x{size} weight",
    "layer_norm_backward x=f32:{other}x{size} weight dx dweight dbias",
    "softmax x=f32:{other}x{size}",
    "reduce x=f32:{other}x{size} y={other}x1 function=sum",
    "reduce x=f32:{other}x{size} y=1x{size} function=sum",
    "binary y=f32:{other}x{size} b={size} function=add",
    "copy y=f32:{other}x{size} x={other}x{size}/1,{other}",
]
ROW_SIZES = [3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65]
ROW_SIZES += [100, 150, 255, 256, 257, 500, 1023, 1024, 1025, 2000, 4095, 4096, 4097]

# The work of these is in proportion to the extent that varies.
PRODUCTS = [
    "matmul a=f32:{size}x1024 b=1024x2048",
    "matmul a=f32:{size}x1024 b=1024x2048/1,1024 constant=b",
    "matmul a=f32:1024x1024 b=1024x{size}",
    "matmul a=f32:1024x{size} b={size}x1024",
    "attention q=f32:1x8x{size}x64 k=1x8x2048x64 v=1x8x2048x64",
    "convolution x=f32:1x{size}x56x56/channels_last weight=64x{size}x3x3 y=/channels_last",
]
PRODUCT_SIZES = [2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 24, 32, 33, 48, 64, 65, 96, 128, 129]


def draw_problems(seed: int) -> list[str]:
    generator = random.Random(seed)

    def extent(least: int, most: int) -> int:
        return round(math.exp(generator.uniform(math.log(least), math.log(most))))

    def row_problem(form: str) -> str:
        size = extent(4, 100_000)
        return form.format(size=size, other=extent(ELEMENTS // 8, 2 * ELEMENTS) // size)

    return [row_problem(form) for form in ROW_PROBLEMS] + [
        form.format(size=extent(1, 300)) for form in PRODUCTS
    ]


def check_random(utility: Path, seed: int) -> None:
    problems = draw_problems(seed)
    subprocess.check_output([utility, "tune", "--budget", "3600", *problems])
    printed = subprocess.check_output([utility, "bench", "--json", *problems])
    ratios = []
    for row in json.loads(printed)["benchmarks"]:
        ratios.append(row["guess_seconds"] / row["tuned_seconds"])
        print(f"{ratios[-1]:5.2f}  {row['problem']}")
        if ratios[-1] > 1.1:
            print(f"       {row['guess_choice']}, beside {row['tuned_choice']}")
    print(f"A guess takes {geometric_mean(ratios):.2f} times as long, at worst {max(ratios):.2f}.")


def print_worst_size(timer: Path, form: str, sizes: list[int]) -> None:
    problems = [form.format(size=size, other=ELEMENTS // size) for size in sizes]
    times = [float(line) for line in subprocess.check_output([timer, *problems * SWEEPS]).split()]
    costs = [median(times[i :: len(sizes)]) for i in range(len(sizes))]
    if form in PRODUCTS:
        costs = [cost / size for cost, size in zip(costs, sizes, strict=True)]
    ratios = [cost / min(costs[max(i - 1, 0) : i + 2]) for i, cost in enumerate(costs)]
    print(f"{max(ratios):5.2f}  {problems[ratios.index(max(ratios))]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=["random", "sizes"])
    parser.add_argument("programs", type=Path, help="the folder of the built programs")
    parser.add_argument("--seed", type=int, default=1, help="of the random shapes")
    asked = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        os.environ["OCELLUS_CACHE_DIR"] = folder
        if asked.check == "random":
            check_random(asked.programs / "ocellus-autotune", asked.seed)
            return
        for form in ROW_PROBLEMS + PRODUCTS:
            sizes = PRODUCT_SIZES if form in PRODUCTS else ROW_SIZES
            print_worst_size(asked.programs / "time_guess", form, sizes)


if __name__ == "__main__":
    main()
