"""Tunes a recorded workload from empty caches, and then times it afresh beside its guesses.

python3 tests/benchmarks/tuned_model.py WORKLOAD build/bin/ocellus-autotune
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from typing import Any


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    parser.add_argument("utility", nargs=argparse.REMAINDER, help="the command that runs it")
    asked = parser.parse_args()

    def run(*words: str) -> bytes:
        return subprocess.check_output([*asked.utility, *words, "--workload", asked.workload])

    def rows_of(command: str, key: str) -> dict[str, dict[str, Any]]:
        return {row["problem"]: row for row in json.loads(run(command, "--json"))[key]}

    with tempfile.TemporaryDirectory() as folder:
        for variable in "OCELLUS_CACHE_DIR", "POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR":
            os.environ[variable] = f"{folder}/{variable}"
        start = time.monotonic()
        run("tune")
        print(f"Tuning took {time.monotonic() - start:.0f} s.")
        explained = rows_of("explain", "explanations")
        untuned = tuned = finished = 0.0
        gains = []
        for problem, row in rows_of("bench", "benchmarks").items():
            guess = row["calls"] * row["guess_seconds"]
            chosen = row["calls"] * row.get("tuned_seconds", row["guess_seconds"])
            untuned += guess
            tuned += chosen
            gains.append(guess / chosen)
            if explained[problem]["origin"] == "tuned" and explained[problem]["search"] == "done":
                finished += guess
    print(f"The searches are finished for {finished / untuned:.1%} of the untuned time.")
    print(f"All calls take {untuned:.4g} s untuned, {tuned:.4g} s tuned: {untuned / tuned:.3f}x.")
    print(f"Single problems gain from {min(gains):.2f}x to {max(gains):.2f}x.")


if __name__ == "__main__":
    main()
