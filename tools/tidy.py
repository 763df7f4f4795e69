"""tidy.py BUILD [FILE...]: runs clang-tidy on the C files of a build, on every core."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PRELUDE = Path(__file__).with_name("tidy-prelude.h").resolve()


def for_clang(command: str) -> str:
    """Without gcc's precompiled header, a file that lacks an include fails here."""
    command = re.sub(r" -fpch-preprocess| -include \S+-headers\.h", "", command)
    return f"{command} -include {PRELUDE}" if "/glib-2.0" in command else command


def commands_by_source(build: Path) -> dict[Path, dict[str, str]]:
    """One command a file: kernels are compiled several times, and generated files are not ours."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if source.suffix == ".c" and not source.is_relative_to(build):
            commands.setdefault(source, {**entry, "command": for_clang(entry["command"])})
    return commands


def is_clean(source: Path, database: str) -> bool:
    command = ["clang-tidy", "--quiet", "-p", database, str(source)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    commands = commands_by_source(Path(sys.argv[1]).resolve())
    sources = [Path(name).resolve() for name in sys.argv[2:]] or list(commands)
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            verdicts = list(pool.map(lambda source: is_clean(source, database), sources))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
