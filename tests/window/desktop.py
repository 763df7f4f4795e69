"""A private desktop: Xvfb, a window manager, and the buses that accessibility needs."""

import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import dbus
import numpy as np
from dbus.mainloop.glib import DBusGMainLoop

from support import environment

SCREEN = (1400, 900)


def wait_for(probe, what, seconds=60):
    """Polls until `probe` gives something true, and gives that."""
    start = time.monotonic()
    while not (found := probe()):
        waited = time.monotonic() - start
        assert waited < seconds, f"waited in vain for {what}"
        time.sleep(0.05 + waited / 10)
    return found


def map_screen(path):
    """Row, column, RGB of Xvfb's live frame buffer, which ends the file as BGRX."""
    width, height = SCREEN
    dump = np.memmap(path, np.uint8, "r")
    return dump[-4 * width * height :].reshape(height, width, 4)[..., 2::-1]


class Desktop:
    def __init__(self, folder):
        self.processes = []
        self.env = environment(
            HOME=folder,
            XDG_RUNTIME_DIR=folder,
            GDK_BACKEND="x11",
            GSETTINGS_BACKEND="memory",
            GSK_RENDERER="cairo",  # much quicker than OpenGL in software
            LP_NUM_THREADS=0,
            GIO_USE_VFS="local",
            MESA_SHADER_CACHE_DIR=folder,
        )
        # Naming the frames of a leak report would add seconds to every exit.
        self.env["ASAN_OPTIONS"] += ":symbolize=0:malloc_context_size=4:quarantine_size_mb=32"
        # The leak check can crash on its guess at the thread-local storage of loaded libraries.
        self.env["ASAN_OPTIONS"] += ":intercept_tls_get_addr=0"
        screen = f"{SCREEN[0]}x{SCREEN[1]}x24"
        number = self.start(
            "Xvfb", "-displayfd", 1, "-screen", 0, screen, "-noreset", "-nocursor", "-fbdir", folder
        )
        self.pixels = map_screen(folder / "Xvfb_screen0")
        self.env["DISPLAY"] = f":{number}"
        address = self.start("dbus-daemon", "--session", "--print-address")
        self.env["DBUS_SESSION_BUS_ADDRESS"] = address
        self.start("openbox", "--startup", "echo ready")
        self.session = dbus.bus.BusConnection(address)
        launcher = self.session.get_object("org.a11y.Bus", "/org/a11y/bus")
        self.env["AT_SPI_BUS_ADDRESS"] = launcher.GetAddress(dbus_interface="org.a11y.Bus")
        self.bus = dbus.bus.BusConnection(self.env["AT_SPI_BUS_ADDRESS"], DBusGMainLoop())

    def start(self, *command):
        """Starts a server, and gives the line that it prints when it is ready."""
        process = subprocess.Popen(
            [str(word) for word in command],
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.processes.append(process)
        return process.stdout.readline().strip()

    def stop(self):
        process = self.processes.pop()
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()

    def close(self):
        while self.processes:
            self.stop()

    def owner_of(self, pid):
        """The name on the session bus of the program with that process number."""
        daemon = self.session.get_object("org.freedesktop.DBus", "/org/freedesktop/DBus")
        names = [name for name in self.session.list_names() if name.startswith(":")]
        return next(name for name in names if daemon.GetConnectionUnixProcessID(name) == pid)

    def output(self, *command):
        words = [str(word) for word in command]
        done = subprocess.run(words, env=self.env, capture_output=True, text=True, timeout=60)
        return done.stdout.strip()

    def xdotool(self, *words):
        return self.output("xdotool", *words)

    def clipboard(self, selection="clipboard"):
        return self.output("xclip", "-out", "-selection", selection)

    def photograph(self, box=None):
        """Row, column, RGB of a box of x, y, width, height."""
        x, y, width, height = box or (0, 0, *SCREEN)
        return np.array(self.pixels[y : y + height, x : x + width])

    def glide(self, start, end, steps=6):
        """Moves the pointer in steps, as a hand does."""
        for x, y in np.linspace(start, end, steps + 1)[1:]:
            self.xdotool("mousemove", round(x), round(y), "sleep", 0.04)

    def arrive(self, x, y):
        """In two motions: after one jump to where a list has just closed, a press may be lost."""
        self.xdotool("mousemove", x - 1, y, "sleep", 0.08, "mousemove", x, y, "sleep", 0.03)

    def drag(self, *places):
        self.arrive(*map(round, places[0]))
        self.xdotool("mousedown", 1, "sleep", 0.05)
        for start, end in itertools.pairwise(places):
            self.glide(start, end)
        self.xdotool("mouseup", 1)

    def drop(self, paths, place, action):
        """Drags files from another program's window, as from a file manager that offers only
        the action COPY or MOVE. That program must never be told to delete them."""
        self.start(sys.executable, Path(__file__).with_name("drag_source.py"), action, *paths)
        said = self.processes[-1].stdout
        source = self.xdotool("search", "--sync", "--onlyvisible", "--name", "^drag source$")
        self.xdotool("windowmove", source, 0, SCREEN[1] - 50, "sleep", 0.1)
        self.xdotool("mousemove", 20, SCREEN[1] - 30, "sleep", 0.1, "mousedown", 1)
        self.glide((20, SCREEN[1] - 30), (80, SCREEN[1] - 30))
        assert said.readline() == "dragging\n"
        self.glide((80, SCREEN[1] - 30), place)
        assert said.readline() == "accepted\n"
        self.xdotool("mouseup", 1)
        assert said.readline() == "ended\n"
        self.stop()
