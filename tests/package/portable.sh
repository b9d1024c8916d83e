#!/usr/bin/env bash
# The rules that keep the source portable among systems and drivers.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"
cd "$source"

# Only src/platform includes a system's own headers.
standard='errno|float|inttypes|limits|math|stdarg|stdbool|stddef|stdint|stdio|stdlib|string'
grep -rE '#include <' src autotune --exclude-dir=platform >"$folder/includes"
if grep -vE "<(($standard|getopt|jansson|Python)\.h|CL/.*|ocellus/.*)>" "$folder/includes"; then exit 1; fi

# A kernel's arguments have no implicit padding, which Mesa 22 gets wrong.
find cl -name '*.h' -print0 | xargs -0 -I HEADER gcc -fsyntax-only -Wpadded -Werror -I. -Iinclude \
    -DCL_TARGET_OPENCL_VERSION=120 -include HEADER -x c /dev/null

# CLBlast is only loaded on demand.
readelf --dynamic "$build/lib/libocellus.so" | grep NEEDED >"$folder/needed"
if grep -i clblast "$folder/needed"; then exit 1; fi

# libocellus-tune shows only its own function, and takes nothing of libocellus but their private link.
nm --dynamic "$build/lib/libocellus-tune.so" | awk '/ ocellus_| T / { print $(NF - 1), $NF }' >"$folder/symbols"
printf '%s\n' "U ocellus_private_companion" "T ocellus_tune" | diff - "$folder/symbols"
