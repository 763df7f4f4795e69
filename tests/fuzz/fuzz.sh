#!/bin/bash
# Fuzzes the parsers with libFuzzer, which needs clang: fuzz.sh SECONDS [TARGET...]
# An input that finds a fault is saved in build-fuzz/. Once mended, it belongs in samples/TARGET/.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:?Give the seconds for each target.}
shift
samples=(tests/fuzz/samples/*)
(($# > 0)) || set -- "${samples[@]##*/}"

[[ -e build-fuzz/build.ninja ]] ||
    CC=clang CXX=clang++ meson setup build-fuzz -Dtests=true -Dwindow=disabled -Dcuda=disabled \
        -Dmpi=disabled -Db_sanitize=address,undefined -Db_lundef=false \
        -Doptimization=1 -Dc_args=-fsanitize=fuzzer-no-link
ninja -C build-fuzz tests/fuzz/fuzzer

NADIR_FUZZ_FOLDER=$(mktemp -d)
trap 'rm -r "$NADIR_FUZZ_FOLDER"' EXIT
export NADIR_FUZZ_FOLDER G_SLICE=always-malloc G_DEBUG=fatal-criticals \
    UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 ASAN_OPTIONS=allocator_may_return_null=1
for target; do
    mkdir -p "build-fuzz/corpus/$target"
    NADIR_FUZZ_TARGET=$target build-fuzz/tests/fuzz/fuzzer -max_total_time="$seconds" -timeout=10 \
        -malloc_limit_mb=8192 -artifact_prefix="build-fuzz/$target-" \
        "build-fuzz/corpus/$target" "tests/fuzz/samples/$target"
done
