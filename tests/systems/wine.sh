#!/usr/bin/env bash
# Runs the Windows build under Wine, whose OpenCL.dll passes each call to this machine's driver.
# shellcheck source=tests/systems/common.sh
source "$(dirname "$0")/common.sh"

folder=$(mktemp -d)
export WINEPREFIX=$folder/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# Wine would offer to download .NET and a browser, and would add to the user's menus.
export WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=
unset DISPLAY OCELLUS_CACHE_DIR
trap '/usr/lib/wine/wineserver -k && /usr/lib/wine/wineserver -w; rm -rf "$folder"' EXIT
cd "$folder"

windows() {
    timeout 300 /usr/lib/wine/wine64 "$systems/windows/bin/$1.exe" "${@:2}"
}

# No legacy code page has all of these letters.
name='Größe 目录'
mkdir "$name"
set -x

# The DLL runs a program and records its calls, with a cache in the usual place.
OCELLUS_RECORD=$name/recorded.txt windows own_queue_example
compgen -G 'wine/drive_c/users/*/AppData/Local/ocellus/*/binaries/*.bin'

export OCELLUS_CACHE_DIR=$name/cache
windows ocellus-autotune check --workload "$name/recorded.txt" \
    "matmul a=f32:5x33 b=f32:33x17" "layer_norm x=f16:9x77 weight bias"

# A worker that takes too long is ended, and its parent goes on.
if windows ocellus-autotune check --trial-limit 0.001 "fill y=f32:4" >late; then exit 1; fi
grep 'did not end' late

# This problem has only a few candidates, so its search ends long before the budget.
problem="random_permutation y=i32:8"
windows ocellus-autotune tune --budget 120 "$problem"
windows ocellus-autotune export "$name/choices.json"
windows ocellus-autotune clear
[[ -z $(ls -A "$name/cache") ]]
windows ocellus-autotune import "$name/choices.json"
windows ocellus-autotune explain "$problem" | grep 'takes its tuned choice'
