#!/usr/bin/env bash
# Compares Ocellus with PyTorch, oneDNN and other libraries. --help lists the options, and
# docs/figures.md has the method. It installs the peers under build/, some 7 GB.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ -z ${ONEDNN_LIBRARY-} && $* != *--torch-device* ]]; then
    export ONEDNN_LIBRARY=$PWD/build/onednn/lib/libdnnl.so
    if [[ ! -e $ONEDNN_LIBRARY ]]; then
        command -v micromamba >/dev/null || {
            echo "Install micromamba, which fetches oneDNN, or name a libdnnl.so in ONEDNN_LIBRARY." >&2
            exit 1
        }
        micromamba create --quiet --yes --prefix "$PWD/build/onednn" --channel conda-forge \
            'onednn>=3.13,<4[build=omp*]'
    fi
fi
./run build
build/python/bin/pip install --quiet --requirement tests/peers/requirements.txt

export PYTHONPATH=$PWD/build/lib/python:$PWD/docs/examples/training:$PWD/tests/python
export COMPARISON_FOLDER=$PWD/build/comparison
export OCELLUS_CACHE_DIR=${OCELLUS_CACHE_DIR:-$COMPARISON_FOLDER/cache}

threads=$(nproc)
export OMP_NUM_THREADS=$threads POCL_MAX_PTHREAD_COUNT=$threads
# Linux often wakes both of PoCL's threads on one core, which the peers' spinning threads escape.
[[ $* != *--images* ]] || export POCL_AFFINITY=1
# Where a peer insists on allocating its outputs, it gets pages that are already mapped.
export GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=$((1 << 36))
exec build/python/bin/python tests/peers/comparison/main.py "$@"
