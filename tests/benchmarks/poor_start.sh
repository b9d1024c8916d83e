#!/usr/bin/env bash
# Tunes ten problems from deliberately poor values, and races what that finds against the usual
# search, whose guesses were made on a device like this one.
#
#     tests/benchmarks/poor_start.sh BUILD_FOLDER NEW_FOLDER_FOR_CACHES
set -euo pipefail
problems=$(dirname "$0")/poor_start_problems.txt
bin=${1:?expected a build folder}/bin
caches=${2:?expected a new folder for the caches}
mkdir "$caches"

# On the command line, no problem counts as negligible.
mapfile -t lines < <(grep -v '^#' "$problems")
OCELLUS_CACHE_DIR=$caches/poor "$bin/poor_start" tune --budget 3600 "${lines[@]}"
OCELLUS_CACHE_DIR=$caches/usual "$bin/ocellus-autotune" tune --budget 3600 "${lines[@]}"
echo "First the choice from the poor start, second that from the usual one:"
"$bin/compare_choices" "$caches/poor" "$caches/usual" "$problems"
