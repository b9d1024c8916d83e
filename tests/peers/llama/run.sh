#!/usr/bin/env bash
# What ./run compare-llama runs: it makes the programs and the models, and then starts compare.py.
# shellcheck source=docs/examples/llama/setup.sh
source "$(dirname "$0")/../../../docs/examples/llama/setup.sh"
here=$root/tests/peers/llama
[[ " $* " != *" --help "* ]] || exec "$python" "$here/compare.py" --help

build_llama native llama-bench llama-perplexity llama-quantize
convert_smollm2
for name in tiny generated; do
    [[ ! -e $models/$name-F16.gguf ]] || continue
    quietly "$python" -m pip install 'gguf>=0.17'
    "$python" "$here/generate_model.py" $name "$models/unfinished.gguf"
    mv "$models/unfinished.gguf" "$models/$name-F16.gguf"
done
for format in Q4_0 Q8_0 Q4_K_M; do
    for name in SmolLM2 generated tiny; do quantize $name $format; done
done

export OCELLUS_CACHE_DIR=${OCELLUS_CACHE_DIR:-$llama/cache}
exec "$python" "$here/compare.py" --programs "$programs" --folder "$models" "$@"
