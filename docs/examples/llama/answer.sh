#!/usr/bin/env bash
# What ./run llama runs, in the user's folder.
# shellcheck source=docs/examples/llama/setup.sh
source "$(dirname "$0")/setup.sh"

usage="Usage: ./run llama [--model FILE] PROMPT [-- OPTION...]
Answers a prompt with llama.cpp on OpenCL. FILE is in GGUF, and the default is
SmolLM2-135M-Instruct in Q8_0. The options go to llama-completion, such as --predict 32 or --temp 0."

unset model
prompts=()
while (($#)); do
    case $1 in
    -h | --help) echo "$usage" && exit ;;
    --model=*) model=${1#*=} ;;
    --model)
        (($# > 1)) || fail "--model needs a file"
        model=$2
        shift
        ;;
    --) shift && break ;;
    --*) fail "unknown option $1; those for llama-completion go after --" ;;
    *) prompts+=("$1") ;;
    esac
    shift
done
[[ ${#prompts[@]} == 1 && -n ${prompts[0]} ]] || fail "$usage"

if [[ -v model ]]; then
    [[ -f $model && -r $model ]] || fail "there is no readable file '$model'"
    cmp --silent --bytes 4 -- "$model" <(echo GGUF) || fail "$model is not a GGUF file"
    build_llama native llama-completion
else
    build_llama native llama-completion llama-quantize
    convert_smollm2
    quantize SmolLM2 Q8_0
    model=$models/SmolLM2-Q8_0.gguf
fi

# Unless a device is named, llama.cpp does not load the back end, and answers on its own CPU code.
if [[ ! " $* " =~ \ (--device|-dev)\  ]]; then
    device=$(default_device) || fail "there is no OpenCL device to answer on"
    echo "Answering on $device" >&2
    set -- --device "$device" "$@"
fi
exec "$programs/llama-completion" --model "$model" --prompt "${prompts[0]}" --single-turn --jinja \
    --no-display-prompt --no-escape --ctx-size 4096 --predict 256 --log-verbosity 1 "$@" </dev/null
