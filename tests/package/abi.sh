#!/usr/bin/env bash
# The libraries keep the ABI of each release. They may add functions, enumerators, and fields at the end
# of a struct that starts with its size.
#
#     abi.sh BUILD_FOLDER [FOLDER]    With a FOLDER, it records the present ABI there instead.
record=${2:+$(realpath "$2")}
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# Without debugging information, no type would be compared.
cmake -S "$source" -B built -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS="-ffile-prefix-map=$source/="
cmake --build built --parallel "$(nproc)" --target ocellus ocellus-tune
for library in libocellus libocellus-tune; do
    abidw --headers-dir "$source/include/ocellus" --drop-private-types \
        --drop-undefined-syms --no-corpus-path --no-comp-dir-path --exported-interfaces-only \
        --no-show-locs --no-elf-needed --no-architecture --type-id-style hash \
        built/lib/$library.so --out-file "${record:-.}/$library.abi"
done
# No function's type names the enums of functions, so libabigail does not see those.
grep -ohP 'OCELLUS_\w+ = \d+' "$source"/include/ocellus/*.h >"${record:-.}/enumerators.txt"
[[ -z $record ]] || exit 0

cat >allowed <<'END'
[suppress_function]
  name_regexp = ^ocellus_private_
[suppress_type]
  name_regexp = ^ocellus_(context|task)$
[suppress_type]
  name_regexp = ^ocellus_(.*_args|.*_options|device_info|progress)$
  has_data_member_inserted_at = end
END

# With that allowance, abidiff also passes a struct whose old fields have moved.
list_fields() {
    awk -F "'" '/<class-decl/ { type = $2 } /<data-member/ { offset = $4 }
        /<\/class-decl/ { type = "" }
        /<var-decl/ && type ~ /^ocellus_/ && type !~ /^ocellus_(context|task)$/ { print type, $2, offset, $4 }' "$@"
}
list_fields libocellus.abi libocellus-tune.abi >fields
grep '^ocellus_tensor offset 64 ' fields

for release in "$source"/tests/release/*/; do
    for recorded in "$release"/*.abi; do
        abidiff --no-added-syms --suppressions allowed "$recorded" "$(basename "$recorded")"
    done
    if list_fields "$release"/*.abi | grep -vxFf fields; then exit 1; fi
    if grep -vxFf enumerators.txt "$release/enumerators.txt"; then exit 1; fi
done
