"""A forked run must be like a fresh one, or the other tests would not see what users get."""

import signal
import subprocess
import sys

import pytest

import fork_server
from support import FORK_SERVER, environment


def run_python(script, folder, *arguments, timeout=60, **variables):
    command = [sys.executable, "-c", script, *arguments]
    env = environment(**variables)
    return fork_server.run(FORK_SERVER, command, env=env, cwd=folder, timeout=timeout)


def test_a_run_gets_its_arguments_folder_and_variables(tmp_path):
    script = "import os, sys; print(sys.argv[1:], os.getcwd(), os.environ['WORD']); sys.exit('no')"
    for word in ("first", "second"):
        done = run_python(script, tmp_path, "", "a b", WORD=word)
        assert done.stdout == f"['', 'a b'] {tmp_path} {word}\n"
        assert (done.stderr, done.returncode) == ("no\n", 1)


def test_a_crash_and_a_hang_are_noticed_and_spoil_no_later_run(tmp_path):
    crash = "import os, signal; os.kill(os.getpid(), signal.SIGKILL)"
    assert run_python(crash, tmp_path).returncode == -signal.SIGKILL
    with pytest.raises(TimeoutError):
        run_python("import signal; signal.pause()", tmp_path, timeout=0.1)
    assert run_python("print('x' * 200_000)", tmp_path).stdout == "x" * 200_000 + "\n"


@pytest.mark.parametrize(
    ("statement", "report"),
    [("kept = 0;", "LeakSanitizer"), ("kept[40] = 1;", "heap-buffer-overflow")],
)
def test_the_sanitizers_report_from_a_fork(tmp_path, statement, report):
    source = f"""#include <stdlib.h>
        char *volatile kept;
        int main(void) {{ for (int i = 0; i < 9; i++) {{ kept = malloc(40); {statement} }} }}"""
    compiler = ["cc", "-fsanitize=address", "-xc", "-", "-o", tmp_path / "faulty"]
    subprocess.run(compiler, input=source, text=True, check=True)
    done = fork_server.run(
        FORK_SERVER, [tmp_path / "faulty"], env=environment(), cwd=tmp_path, timeout=60
    )
    assert done.returncode == 99 and report in done.stderr
