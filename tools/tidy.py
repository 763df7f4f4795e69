"""tidy.py BUILD [FILE...]: runs clang-tidy on the C files of a build, on every core.

The large system headers are precompiled. A file gets only those that it includes, so a missing
include fails here, which it does not with the build's precompiled headers.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GLIB_PRELUDE = ROOT / "tools" / "tidy-prelude.h"
GOBJECT_PRELUDE = ROOT / "tools" / "tidy-gobject-prelude.h"
# Each includes those after it in its row.
LARGE_HEADERS = (
    ("adwaita.h", "gtk/gtk.h", "pango/pangocairo.h"),
    ("json-glib/json-glib.h", "gio/gio.h"),
)
ONLY_FOR_GCC = r"^(ccache )?\S+| -f\S+| --param=\S+| -include \S+-headers\.h| -MD .*"


@dataclass(frozen=True)
class Prelude:
    """What is read before a file. Many files share one."""

    flags: tuple[str, ...]
    headers: tuple[str, ...]


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    """One command a file: kernels are compiled several times, and generated files are not ours."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if source.suffix == ".c" and not source.is_relative_to(build):
            flags.setdefault(source, shlex.split(re.sub(ONLY_FOR_GCC, "", entry["command"])))
    return flags


@cache
def system_headers(source: Path) -> frozenset[str]:
    """Those that a file includes, directly or through the project's headers."""
    text = source.read_text()
    direct = frozenset(re.findall(r"^#include <(.+)>", text, re.MULTILINE))
    names = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
    folders = (source.parent, ROOT, ROOT / "processing")
    own = [folder / name for name in names for folder in folders if (folder / name).exists()]
    return direct.union(*map(system_headers, own))


def find_prelude(source: Path, flags: list[str]) -> Prelude | None:
    if not any("/glib-2.0" in flag for flag in flags):
        return None
    names = system_headers(source)
    rows = [[header for header in row if header in names] for row in LARGE_HEADERS]
    system_flags = [flag for flag in flags if not re.match(r"-I[^/]", flag)]
    return Prelude(tuple(system_flags), tuple(row[0] for row in rows if row))


def precompile(prelude: Prelude, output: Path) -> Path:
    """Only the clang of the same release writes what clang-tidy can read."""
    clang = Path(shutil.which("clang-tidy") or "clang-tidy").resolve().with_name("clang")
    header = output.with_suffix(".h")
    large = [GOBJECT_PRELUDE, *prelude.headers] if prelude.headers else []
    header.write_text("".join(f"#include <{name}>\n" for name in (GLIB_PRELUDE, *large)))
    subprocess.run([clang, *prelude.flags, "-w", header, "-o", output], check=True)
    return output


def is_clean(source: Path, flags: list[str], build: Path) -> bool:
    command = ["clang-tidy", "--quiet", str(source), "--", *flags]
    done = subprocess.run(command, cwd=build, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    flags = flags_by_source(build)
    sources = [Path(name).resolve() for name in sys.argv[2:]] or list(flags)
    with tempfile.TemporaryDirectory() as folder:
        precompiled: dict[Prelude, Path] = {}
        for source in sources:
            prelude = find_prelude(source, flags[source])
            if prelude is None:
                continue
            if prelude not in precompiled:
                precompiled[prelude] = precompile(prelude, Path(folder, f"{len(precompiled)}.pch"))
            flags[source] += ["-include-pch", str(precompiled[prelude])]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            verdicts = list(pool.map(lambda one: is_clean(one, flags[one], build), sources))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
