#!/usr/bin/env bash
# Measures the tuner's search: the default against the exhaustive one, and a near problem's choice
# against tuning that problem itself. docs/figures.md says how long it takes.
#
#     tests/benchmarks/search.sh BUILD_FOLDER NEW_FOLDER_FOR_CACHES
set -euo pipefail
here=$(dirname "$0")
bin=${1:?expected a build folder}/bin
caches=${2:?expected a new folder for the caches}
mkdir "$caches"

# PoCL's own cache starts empty too, so that no search gains from another's compiling.
tune() {
    local name=$1 started=$SECONDS
    shift
    OCELLUS_CACHE_DIR=$caches/$name POCL_CACHE_DIR=$caches/$name-pocl \
        "$bin/ocellus-autotune" tune "$@"
    echo "The $name search took $((SECONDS - started)) s."
}

tune default --workload "$here/tuner_problems.txt" --budget 3600
tune near --workload "$here/near_problems.txt" --budget 3600
tune exhaustive --workload "$here/tuner_problems.txt" --exhaustive

echo "First the default search's choice, second the exhaustive one's:"
"$bin/compare_choices" "$caches/default" "$caches/exhaustive" "$here/tuner_problems.txt"
echo "First a near problem's choice, second the problem's own:"
"$bin/compare_choices" "$caches/default" "$caches/near" "$here/near_problems.txt"
