#!/usr/bin/env bash
# Each header compiles alone, and each initialiser in it, as C99 and as C++11 without a warning.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

for header in "$source"/include/ocellus/*.h; do
    {
        echo "#include <ocellus/${header##*/}>"
        grep -oP '^#define OCELLUS_\K\w+(?=_INIT)' "$header" | while read -r name; do
            case $name in
            WINDOW) ;; # A part of other initializers.
            RNG) echo "ocellus_rng rng = OCELLUS_RNG_INIT(1);" ;;
            TENSOR | DEVICE_INFO | PROGRESS | *_OPTIONS) echo "ocellus_${name,,} a_$name = OCELLUS_${name}_INIT;" ;;
            *) echo "ocellus_${name,,}_args a_$name = OCELLUS_${name}_INIT;" ;;
            esac
        done || true
    } | tee -a all >program
    for compiler in "gcc -x c -std=c99" "clang-14 -x c -std=c99" "g++ -x c++ -std=c++11" \
        "clang-14 -x c++ -std=c++11"; do
        $compiler -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$source/include" program
    done
done
grep OCELLUS_LAYER_NORM_INIT all
