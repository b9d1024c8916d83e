#!/usr/bin/env bash
# Runs `ocellus-autotune check` on another driver, which it fetches into the build folder.
#
#     conformance.sh BUILD_FOLDER DRIVER [OPTION...]
set -euo pipefail
build=${1:?expected a build folder}
drivers='pocl-6, pocl-7, intel-opencl-rt, small-pocl, rusticl-bookworm or rusticl-trixie'
driver=${2:?expected $drivers}
shift 2

prefix=$build/drivers/$driver
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
unset OCELLUS_DEVICE
check=("$build/bin/ocellus-autotune" check)
reason_to_skip='^$'
# Our own cache is off, since PoCL compiles once more to give a binary.
without_cache=(-u OCELLUS_CACHE_DIR -u XDG_CACHE_HOME -u HOME)
turns=8 # Successive shares of the tests take turns at the operators.

fetch_from_conda() {
    [[ -d $prefix ]] ||
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1"
}

# Unpacks a Debian release's Mesa with all that it needs, and makes that the root for `check`.
enter_debian() {
    mkdir -p "$prefix"
    [[ -f $prefix/etc/OpenCL/vendors/rusticl.icd ]] ||
        mmdebstrap --quiet --mode=chrootless --variant=extract \
            --include=base-files,mesa-opencl-icd,libjansson4,ocl-icd-libopencl1 "$1" "$prefix"
    check=(bwrap --bind "$prefix" / --bind /proc /proc --dev-bind /dev /dev
        --bind "$build" "$build" --bind "$folder" "$folder" "${check[@]}")
}

case $driver in
pocl-6 | pocl-7)
    fetch_from_conda "pocl-cpu=${driver#pocl-}"
    export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors/pocl.icd
    expected="Driver: Portable Computing Language ${driver#pocl-}\."
    # It has a fault that shows only when a binary is taken.
    [[ $driver != pocl-6 ]] || without_cache=()
    ;;
intel-opencl-rt)
    fetch_from_conda intel-opencl-rt
    export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors/intel-ocl-cpu.icd
    expected='Driver: Intel'
    ;;
small-pocl)
    export POCL_MAX_WORK_GROUP_SIZE=64 POCL_MEMORY_LIMIT=1
    expected='groups of 64,.* 1074 MB'
    ;;
rusticl-bookworm | rusticl-trixie)
    enter_debian "${driver#rusticl-}"
    # It runs on the processor but calls itself a GPU, and so gets the guesses for one.
    export OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd
    export RUSTICL_ENABLE=llvmpipe RUSTICL_DEVICE_TYPE=gpu LP_CL=1
    expected='Driver: rusticl 25\.'
    reason_to_skip='a GPU may be reset' # Its lone work-items are as slow as a GPU's.
    if [[ $driver == rusticl-bookworm ]]; then
        expected='Driver: rusticl 22\.'
        reason_to_skip+="|llvmpipe ends a work-item's loops"
    else
        # Without AVX-512, LLVM takes 15 s for a kernel of this Mesa, and with these a quarter of
        # that. They change only the back end, which no GPU shares.
        export GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128
        turns=16
    fi
    [[ ${TEST_SHARE-} != all ]] || set -- "$@" --foreign-variants
    ;;
*)
    echo "expected $drivers, but got $driver" >&2
    exit 2
    ;;
esac

if [[ ${TEST_SHARE-} != all ]]; then
    mapfile -t operators < <(sed -n 's/^OPERATOR(\(.*\))$/\1/p' "$(dirname "$0")/../../src/ops/list.def" |
        awk "NR % $turns == $((16#${TEST_SHARE:-0} % turns))")
    # Scatter shows whether PoCL 6 aborts on assembly, and whether 7 runs a part of a kernel twice.
    [[ $driver != pocl-* ]] || operators+=(scatter)
    set -- "$@" "${operators[@]}"
fi

# One operator shows that the driver's binaries load again.
export OCELLUS_CACHE_DIR=$folder
"${check[@]}" fill >/dev/null
OCELLUS_LOG=info "${check[@]}" fill 2>"$folder/log" >/dev/null
grep -q 'from the cache' "$folder/log"
if grep compiling "$folder/log"; then exit 1; fi

export POCL_CACHE_DIR=${POCL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/pocl/kcache}
env "${without_cache[@]}" "${check[@]}" "$@" 2>&1 | tee "$folder/report"
grep -Eq "$expected" "$folder/report"
skipped=$(grep -A 1 '^skipped' "$folder/report" | grep -Ec "$reason_to_skip" || true)
grep -q " 0 failed, $skipped skipped$" "$folder/report"
((skipped * 10 <= $(grep -c '^ok' "$folder/report")))
# A call that falls back for a fault which does not recur leaves no failed row.
! grep 'falls back' "$folder/report"
