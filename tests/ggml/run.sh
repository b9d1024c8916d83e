#!/usr/bin/env bash
# Tests the ggml back end: ggml's own test-backend-ops, and then limits.c.
# shellcheck source=docs/examples/llama/setup.sh
source "$(dirname "$0")/../../docs/examples/llama/setup.sh"
share=${TEST_SHARE:-0}
export OCELLUS_CACHE_DIR=${OCELLUS_CACHE_DIR:-$llama/cache}

# A language model needs these. They are in every share, and must be claimed.
essential='ADD MUL RMS_NORM MUL_MAT SWIGLU ROPE GET_ROWS SET_ROWS
    CPY CONT SOFT_MAX FLASH_ATTN_EXT'

# Reads test-backend-ops' CSV, and prints the names of claimed cases: two of each essential
# operation, and one of every fourth other. Large ones would take minutes without optimisation.
choose_cases() {
    awk -F '","' -v share=$((16#$share)) -v essential="$essential" '
        function take(op, turn) { print op "(" cases[op, int(count[op] * turn / 32)] ")" }
        $5 == 1 && $3 !~ /[=,[]([0-9][0-9][0-9][0-9]|[6-9][0-9][0-9])[],]/ {
            if (!($2 in count)) order[total++] = $2
            cases[$2, count[$2]++] = $3
        }
        END {
            for (i = split(essential, names, " "); i > 0; i--) {
                if (!(names[i] in count)) { print names[i] " is not claimed" >"/dev/stderr"; exit 1 }
                take(names[i], share); take(names[i], share + 16)
                delete count[names[i]]
            }
            for (i = share % 4; i < total; i += 4)
                if (order[i] in count) take(order[i], 2 * share)
        }'
}

# With a device named, test-backend-ops fails if that claims none of the cases.
if [[ $share == all ]]; then
    build_llama native test-backend-ops
    "$programs/test-backend-ops" -b "$(default_device)" | grep -v 'not supported'
else
    build_llama plain test-backend-ops
    cases=$("$programs/test-backend-ops" support -b "$(default_device)" --output csv | choose_cases)
    "$programs/test-backend-ops" -b "$(default_device)" -o "$(paste -s -d , <<<"$cases")"
fi

ggml=$llama/source/ggml
cc -std=c11 -D_GNU_SOURCE -rdynamic -isystem "$ggml/include" \
    "$root/tests/ggml/limits.c" -o "$programs/limits" -L "$programs" -Wl,-rpath,"$programs" \
    -lggml -lggml-base -ldl -lm
POCL_DEVICES="pthread basic" POCL_MEMORY_LIMIT=1 "$programs/limits"
