#!/usr/bin/env bash
# Unpacks Debian's source of Jansson. apt gets lists of its own, so the machine's stay as they are.
# shellcheck source=tests/systems/common.sh
source "$(dirname "$0")/common.sh"
[[ ! -d $systems/jansson ]] || exit 0

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
mkdir -p lists/partial unpacked
# shellcheck disable=SC2016 # apt fills in the format.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Created-By: Packages' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --download-only jansson >/dev/null
tar --extract --file jansson_*.orig.tar.?z* --strip-components=1 --directory unpacked
mv unpacked "$systems/jansson"
