"""Runs the build's programs as forks of one that is already loaded; see fork-server.c."""

import functools
import os
import signal
import socket
import struct
import subprocess
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

STATUS = struct.Struct("i")


class Server:
    """One program in one environment. It serves one request at a time."""

    def __init__(self, library, program, env):
        self.program = program
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        options = env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
        env = {**env, "LD_PRELOAD": str(library), "ASAN_OPTIONS": options}
        with theirs:
            process = subprocess.Popen([program], stdin=theirs, env=env, start_new_session=True)
        self.stop = weakref.finalize(self, stop, process, self.socket)

    def run(self, arguments, cwd, timeout):
        command = [self.program, *arguments]
        request = b"".join(os.fsencode(word) + b"\0" for word in [os.path.abspath(cwd), *command])
        readers, writers = zip(os.pipe(), os.pipe(), strict=True)
        socket.send_fds(self.socket, [request], writers)
        for writer in writers:
            os.close(writer)

        self.socket.settimeout(timeout)
        with ThreadPoolExecutor() as pool:
            outputs = pool.map(read_text, readers)
            try:
                (status,) = STATUS.unpack(self.socket.recv(STATUS.size))
            except BaseException:
                self.stop()
                find_server.cache_clear()
                raise
        return subprocess.CompletedProcess(command, os.waitstatus_to_exitcode(status), *outputs)


def stop(process, connection):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    connection.close()


def read_text(descriptor):
    with open(descriptor, errors="replace") as file:
        return file.read()


@functools.lru_cache(maxsize=8)
def find_server(library, program, variables, thread):
    return Server(library, program, dict(variables))


def run(library, command, *, env, cwd, timeout):
    """As subprocess.run, with the outputs captured as text."""
    variables = frozenset(item for item in env.items() if item[0] != "PYTEST_CURRENT_TEST")
    server = find_server(library, command[0], variables, threading.get_ident())
    return server.run(command[1:], cwd, timeout)
