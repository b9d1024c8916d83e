#!/usr/bin/env bash
# Builds the fuzzers with Clang, and runs each. The options are libFuzzer's. What they learn stays in
# build/fuzz/work for the next run, and so does an input that fails.
set -euo pipefail
cd "$(dirname "$0")/../.."
names=(arguments binary_file choices_file device_file formula problem_line workload_file)

sanitizers="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
CC=clang-14 CFLAGS="${CFLAGS-} -O1 -g $sanitizers" \
    cmake -S . -B build/fuzz -DOCELLUS_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=None >/dev/null
cmake --build build/fuzz --parallel "$(nproc)" --target "${names[@]/#/fuzz_}" >/dev/null

work=$PWD/build/fuzz/work
for name in "${names[@]}"; do
    mkdir -p "$work/$name/corpus"
done
grep -oh '"[a-z_]* [^"]*"' src/tune/cases/*.c | tr -d '"' |
    split --lines=1 --suffix-length=3 - "$work/problem_line/corpus/case_"
cp "$work"/problem_line/corpus/case_* docs/examples/application/bundle/workload.txt \
    "$work/workload_file/corpus"
cut --only-delimited --delimiter '`' --fields 2 docs/expressions.md |
    split --lines=1 - "$work/formula/corpus/manual_"
cp tests/release/*/devices.json "$work/device_file/corpus"
# A file for each choice of a release, since short inputs are tried much faster.
python3 - "$work/choices_file/corpus" <<'END'
import json, sys
whole = json.load(open("tests/release/0.2/choices.json"))
for number, group in enumerate(whole["choices"]):
    json.dump(whole | {"choices": [group]}, open(f"{sys.argv[1]}/choice_{number}", "w"))
END

# shellcheck disable=SC2016 # The inner shell expands these.
printf '%s\n' "${names[@]}" | xargs -P "$(nproc)" -I NAME bash -c '
    kept=$0/NAME scratch=$(mktemp -d -p /dev/shm)
    trap "rm -rf $scratch" EXIT
    cd "$scratch"
    if "$0/../bin/fuzz_NAME" -timeout=10 -artifact_prefix="$kept/" "$@" "$kept/corpus" 2>log; then
        echo "NAME: $(tail -n 1 log)"
    else
        tail -n 40 log
        exit 1
    fi' "$work" "$@"
