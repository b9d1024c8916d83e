#!/usr/bin/env bash
# Fetches the GPU vendors' compilers into the build folder, and runs main.py with them.
#
#     run.sh BUILD_FOLDER [PROBLEM...]
set -euo pipefail
build=${1:?expected a build folder}
tools=$build/gpu_compilers

[[ -x $tools/bin/ptxas ]] ||
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge \
        cuda-nvcc-tools=12 rocm-device-libs=6.4.3

# Intel's is only unpacked, since installing it would register its driver.
libraries=$tools/intel/usr/lib/x86_64-linux-gnu
if [[ ! -e $libraries/libiga64.so ]]; then
    mkdir -p "$tools/intel"
    (
        cd "$tools/intel"
        apt-get download -qq intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14 \
            libllvmspirvlib14
        for package in *.deb; do dpkg -x "$package" .; done
    )
    ln -s libiga64.so.1 "$libraries/libiga64.so" # The disassembler is looked for under this name.
fi

exec python3 -B "$(dirname "$0")/main.py" "$build/bin/ocellus-autotune" "$tools" "${@:2}"
