#!/usr/bin/env bash
# Installs a build, and uses it as a user's project would from outside the checkout.
#
#     package.sh BUILD_FOLDER
set -euxo pipefail
examples=$(dirname "$0")/../docs/examples
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cmake --install "$1" --prefix "$folder/staged"
mv "$folder/staged" "$folder/prefix"
cp -r "$examples" "$folder/project"
cd "$folder"
library=$(find "$PWD/prefix" -name libocellus.so)
export OCELLUS_CACHE_DIR=$PWD/cache LD_LIBRARY_PATH=${library%/*}

objdump -p "$library" | grep 'SONAME *libocellus.so.0$'
nm -D --defined-only "$library" | awk '{ print $3 }' | sort >exported
cat prefix/include/ocellus/*.h | grep -v '^ \*\|^/\*' | grep -o 'ocellus_[a-z_]*(' | tr -d '(' |
    sort -u | diff - exported

cmake -S project -B project/build -DCMAKE_PREFIX_PATH="$PWD/prefix"
cmake --build project/build
read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs ocellus)
cc project/layer_norm.c "${flags[@]}" -lm -o by_pkg_config

OCELLUS_RECORD=workload ./by_pkg_config | grep 'takes the guess'
rm -r cache
prefix/bin/ocellus-autotune tune --workload workload
for program in ./by_pkg_config project/build/layer_norm_example; do
    OCELLUS_LOG=info "$program" 2>log
    grep 'takes its tuned choice' log
    if grep compiling log; then exit 1; fi
done
