#!/usr/bin/env bash
# unity.sh FILE.cu...: prints one source that holds all these, each in a namespace of its own.
# Their headers come first, and so stay outside the namespaces.
set -euo pipefail
grep --no-filename '^#include' "$@" | sort --unique
for file; do
    name=$(basename "$file" .cu)
    printf 'namespace file_%s\n{\n#include "%s.cu"\n}\n' "${name//-/_}" "$name"
done
