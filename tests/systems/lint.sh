#!/usr/bin/env bash
# Runs clang-tidy on the files that no build for Linux has. It follows `build.sh windows`.
# shellcheck source=tests/systems/common.sh
source "$(dirname "$0")/common.sh"
platform=$source/src/platform

# The last two macros keep out Clang's headers of intrinsics, which would take most of the time.
printf '%s\0' "$platform"/windows/{,utility/}*.c "$platform/compiler/plain.h" |
    xargs -0 -P "$jobs" -I FILE clang-tidy-14 --quiet FILE -- -x c -std=c11 \
        --target=x86_64-w64-mingw32 -Wno-pragma-once-outside-header -D_UCRT \
        -I"$source"{,/src,/include} -isystem "$systems/windows/prefix/include" \
        -D__X86INTRIN_H -D__IMMINTRIN_H
