#!/usr/bin/env bash
# Builds the libraries, the utility and the examples for another system, with warnings as errors and
# without optimisation.
#
#     build.sh windows|musl|aarch64
# shellcheck source=tests/systems/common.sh
source "$(dirname "$0")/common.sh"
system=${1:?expected windows, musl or aarch64}
folder=$systems/$system
prefix=$folder/prefix
mkdir -p "$prefix"/{include,lib/pkgconfig}
cd "$prefix"

case $system in
windows)
    # Debian's MinGW-w64 has the Universal C Runtime, but takes msvcrt.dll unless it is told.
    x86_64-w64-mingw32-gcc -dumpspecs | sed s/-lmsvcrt/-lucrt/ >ucrt.specs
    compiler=x86_64-w64-mingw32-gcc flags=("-specs=$prefix/ucrt.specs" -D_UCRT)
    # With these macros, OpenCL's headers include <intrin.h>, and compiling takes five times as long.
    flags+=(-U__SSE__ -U__SSE2__)
    options=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres)
    ;;
musl) compiler=musl-gcc flags=() options=() ;;
aarch64)
    compiler=clang-14 flags=(--target=aarch64-linux-gnu -fuse-ld=lld -Qunused-arguments)
    options=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64)
    ;;
*) echo "$system is not windows, musl or aarch64" >&2 && exit 2 ;;
esac

build_jansson() {
    cp /usr/include/jansson_config.h "$systems/jansson/src/jansson.h" include
    printf '#define HAVE_%s 1\n' STDINT_H UNISTD_H >jansson_private_config.h
    "$compiler" "${flags[@]}" -w -fPIC -DHAVE_CONFIG_H -I. -Iinclude -c "$systems"/jansson/src/*.c
    printf '%s\n' "Name: jansson" "Description: JSON" "Version: $(pkg-config --modversion jansson)" \
        "Cflags: -I$prefix/include" "Libs: -L$prefix/lib -ljansson" >lib/pkgconfig/jansson.pc
    ar rcs lib/libjansson.a ./*.o
}

# Windows gets an import library for its OpenCL.dll. The others get a loader that has no driver.
build_opencl() {
    ln -sfn /usr/include/CL include/CL
    grep -oP '^cl[A-Z]\w+(?= ?\()' include/CL/cl.h | sort -u >functions
    if [[ $system == windows ]]; then
        { echo EXPORTS && cat functions; } >OpenCL.def
        x86_64-w64-mingw32-dlltool --input-def OpenCL.def --dllname OpenCL.dll --output-lib "$opencl"
    else
        sed 's/.*/int &(void) { return -1001; }/' functions |
            "$compiler" "${flags[@]}" -shared -fPIC -x c - -o "$opencl"
    fi
}

opencl=$prefix/lib/libOpenCL.so
[[ $system != windows ]] || opencl=$prefix/lib/libOpenCL.dll.a
[[ -f lib/libjansson.a ]] || build_jansson
[[ -f $opencl ]] || build_opencl

PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig cmake -S "$source" -B "$folder" -G Ninja "${options[@]}" \
    -DCMAKE_C_COMPILER="$compiler" -DCMAKE_C_FLAGS="${flags[*]} -Werror -pipe" -DCMAKE_BUILD_TYPE=None \
    -DOpenCL_INCLUDE_DIR="$prefix/include" -DOpenCL_LIBRARY="$opencl" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING >/dev/null
cmake --build "$folder" --parallel "$jobs" -- -k 0 >"$folder/log" ||
    { grep -v '^\[' "$folder/log" >&2; exit 1; }
