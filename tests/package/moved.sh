#!/usr/bin/env bash
# An installation that has been moved, as a user's project finds it.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix staged
mv staged "new prefix"
prefix="$PWD/new prefix"
library=$(find "$prefix" -name libocellus.so)

# Each library exports what its headers declare, and the first one function for the second.
exported_by() {
    objdump -p "$1" | grep -q "SONAME *${1##*/}.0$"
    nm -D --defined-only "$1" | awk '{ print $3 }' | sort
}
declared_in() {
    cat "$@" | grep -v '^ *\*\|^ */\*' | grep -o 'ocellus_[a-z_]*(' | tr -d '(' | sort -u
}
exported_by "$library" >first
exported_by "${library%.so}-tune.so" >second
declared_in "$prefix"/include/ocellus/tune.h | diff - second
grep -vx ocellus_private_companion first | sort - second |
    diff - <(declared_in "$prefix"/include/ocellus/*.h)

cp -r "$source/docs/examples" project
cmake -S project -B project/build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build project/build
tune_and_run "$prefix/bin/ocellus-autotune" project/build/layer_norm_example

# shellcheck disable=SC2162 # pkg-config escapes the space.
read -a flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs ocellus)
cc project/own_queue.c "${flags[@]}" -lm -o by_pkg_config
LD_LIBRARY_PATH=${library%/*} ./by_pkg_config

# shellcheck disable=SC2162 # Likewise.
read -a flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs ocellus-tune)
cc project/application/*.c "${flags[@]}" -o by_pkg_config
