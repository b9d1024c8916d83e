# shellcheck shell=bash
# The start of each script here. Its work is kept in build/systems.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
systems=$source/build/systems
# shellcheck disable=SC2034 # Only some scripts use it.
jobs=${JOBS:-$(nproc)}
mkdir -p "$systems"
