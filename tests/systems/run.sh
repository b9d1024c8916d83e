#!/usr/bin/env bash
# Builds for Windows, musl and aarch64, and runs the first. See docs/systems.md.
# shellcheck source=tests/systems/common.sh
source "$(dirname "$0")/common.sh"
cd "$source/tests/systems"

./fetch_jansson.sh
for system in windows musl aarch64; do
    echo "Building in $systems/$system"
    ./build.sh $system
done
./lint.sh
./wine.sh
