#!/usr/bin/env bash
# build-id.sh ARCHIVE...: prints C that defines nadir_build_id() as a hash of the archives' objects.
# The linker's own build ID would differ between the two programs.
set -euo pipefail
hash=$(for archive in "$@"; do ar p "$archive"; done | sha256sum)
cat <<END
#include "open.h"

const char *nadir_build_id(void)
{
    return "${hash:0:16}";
}
END
