"""Works Nadir's window as a user does: it finds controls by their accessible names, and sends them
real clicks and keys."""

import itertools
import re
import subprocess
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
from dbus import DBusException
from gi.repository import GLib

from accessible import FOCUSED, PRESSED, SENSITIVE, applications
from desktop import wait_for
from support import BUILD, Raster

PROGRAM = BUILD / "app" / "nadir"
HOST_PROGRAM = BUILD / "tests" / "nadir-host"
DOUBLE_CLICK_S = 0.4
GTK_SETTINGS = """[Settings]
gtk-font-name=Cantarell 11
gtk-enable-animations=false
gtk-cursor-blink=false
"""


def assert_clean(status, log):
    """GTK and its libraries leak a little. They have no frame pointers, so the stack of a leaked
    block reaches the program itself only if the project allocated it."""
    messages, _, leaks = log.partition("ERROR: LeakSanitizer")
    assert status == (99 if leaks else 0) and "WARNING" not in messages, log
    assert not [stack for stack in leaks.split("\n\n") if f"({BUILD}/" in stack], log


class Window:
    """One run of the program. `folder` is its home and working folder."""

    def __init__(self, desktop, folder, arguments=(), program=PROGRAM, env=None):
        self.desktop, self.folder = desktop, Path(folder)
        settings = self.folder / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(GTK_SETTINGS)
        self.log = self.folder / "stderr.txt"
        self.last_clicked = None
        env = {**desktop.env, "HOME": str(folder), **(env or {})}
        self.earlier = {application.owner for application in applications(desktop.bus)}
        desktop.xdotool("mousemove", 0, 0)  # where no tooltip appears
        with self.log.open("w") as log:
            self.process = subprocess.Popen([program, *arguments], env=env, cwd=folder, stderr=log)

    def wait_until_shown(self):
        def arrivals():
            return [a for a in applications(self.desktop.bus) if a.owner not in self.earlier]

        self.application = self.wait(arrivals, "the program")[0]
        self.main = self.wait(lambda: self.application.children, "the window")[0]
        search = ["search", "--onlyvisible", "--all", "--pid", self.process.pid, "--name", "Nadir$"]
        self.id = self.wait(lambda: self.desktop.xdotool(*search), "the window to be shown")

        def has_focus():
            self.desktop.xdotool("windowactivate", self.id)
            return self._active() == self.id or self.application.children[1:]

        self.wait(has_focus, f"the focus on window {self.id}")
        self.may_have_taken_focus = True  # from a dialog that opens at the start
        return self

    def wait(self, probe, what):
        def attempt():
            assert self.process.poll() is None, self.log.read_text()
            try:
                return probe()
            except DBusException:  # a widget went away while it was being read
                return None

        return wait_for(attempt, what)

    def _active(self):
        return self.desktop.xdotool("getactivewindow")

    # Finding

    def look_for(self, role, pattern, within=None, is_thorough=True):
        """In the newest window, unless `within` is given. None if there is no such widget."""
        return (within or self.application.children[-1]).search(role, pattern, is_thorough)

    def find(self, role, pattern, within=None):
        """A thorough search costs several quick ones, so only every fourth is."""
        is_thorough = itertools.cycle([False, False, False, True])
        return self.wait(
            lambda: self.look_for(role, pattern, within, next(is_thorough)), f"a {role} “{pattern}”"
        )

    def says(self, pattern, within=None):
        """Waits for a label that holds the pattern, and gives the match."""
        return re.search(pattern, self.find("label", f".*{pattern}.*", within).name, re.DOTALL)

    def card(self, title):
        """The card of a step."""
        return self.find("button", title, self.find("widget", "NadirPipelinePanel")).parent.parent

    @cached_property
    def origin(self):
        """Of the main window's content on the screen."""
        geometry = self.desktop.xdotool("getwindowgeometry", "--shell", self.id)
        left, top, width = (int(line.split("=")[1]) for line in geometry.splitlines()[1:4])
        border = (width - self.main.box[2]) // 2
        return left + border, top + border

    def box(self, widget):
        """x, y, width and height on the screen of a widget in the main window."""
        x, y, width, height = widget.box
        return self.origin[0] + x, self.origin[1] + y, width, height

    def place(self, widget, across=0.5, down=0.5):
        x, y, width, height = self.box(widget)
        return round(x + across * width), round(y + down * height)

    def reach(self, widget):
        """Scrolls the list of steps until the widget can be clicked."""
        pages = [one for one in widget.lineage() if one.role == "tab panel"]
        panel = next((page.children[0] for page in pages if page.name == "Steps"), None)

        def is_in_sight():
            middle, (_, top, _, height) = widget.box[1] + widget.box[3] // 2, panel.box
            if top + 5 < middle < top + height - 5:
                return True
            self.point(panel, 0.01)
            self.desktop.xdotool("click", 4 if middle < top + 9 else 5, "sleep", 0.1)
            return False

        if panel is not None:
            self.wait(is_in_sight, "the panel to scroll")
        return widget

    # Acting

    def keys(self, *keys):
        self.desktop.xdotool("key", "--delay", 30, *keys)

    def tab_to(self, widget, key="Tab"):
        for _ in range(40):
            if widget.has(FOCUSED):
                return
            self.keys(key)
            time.sleep(0.05)
        raise AssertionError(f"the keyboard does not reach “{widget.name}”")

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 4, "--", text)

    def point(self, widget, *place):
        self.desktop.arrive(*self.place(widget, *place))

    def click(self, widget, *place):
        self.wait(lambda: widget.has(SENSITIVE), f"“{widget.name}” to be enabled")
        self.point(self.reach(widget), *place)
        if widget == self.last_clicked:
            time.sleep(DOUBLE_CLICK_S)  # or the two would count as a double click
        self.last_clicked = widget
        self.desktop.xdotool("click", 1)

    def press(self, name, within=None):
        self.click(self.find("button", f"(.*_.* )?{name}", within))

    def drag(self, widget, start, end):
        """Between two places, each a share of the widget's width and perhaps of its height."""
        self.reach(widget)
        self.desktop.drag(*(self.place(widget, *np.atleast_1d(place)) for place in (start, end)))

    def enter(self, name, text, within=None):
        self.click(self.find("text box", name, within))
        self.keys("ctrl+a")
        self.type(str(text))
        self.keys("Return")

    def choose(self, name, item, within=None):
        """Picks an item of the drop-down list beside a label, or of the one that shows it."""
        label = self.find("label", name, within)
        around = [widget for widget in label.lineage() if widget.role == "combo box"]
        chooser = around[0] if around else self.find("combo box", ".*", label.parent)
        self.reach(chooser).children[0].activate()
        items = self.find("list", ".*", chooser)
        names = [widget.name for widget in items.walk() if widget.role == "label"]
        self.keys("Home", *["Down"] * names.index(item), "Return")
        self.wait(lambda: len(chooser.children) == 1, "the list to close")
        assert item in [widget.name for widget in chooser.walk()]

    def menu(self, button, item, within=None, role="menu item"):
        opener = self.find("button", button, within)
        self.reach(opener).children[0].activate()
        self.find(role, item, opener).activate()

        def is_closed():
            return self.look_for(role, item, self.main) is None

        self.wait(is_closed, "the menu to close")

    def show_result(self, title):
        """Opens the bottom pane on a page."""
        toggle = self.find("button", "Results Pane")
        if not toggle.has(PRESSED):
            self.click(toggle)
        self.click(self.find("tab", title))

    def drop(self, *paths, action="COPY"):
        self.desktop.drop(paths, self.place(self.main, 0.3, 0.6), action)

    def dialog(self, title):
        """Waits until a dialog has the focus."""

        def newest():
            found = self.application.children[-1]
            is_active = self._active() not in (self.id, "")
            if found != self.main and not is_active and self.may_have_taken_focus:
                search = ["--onlyvisible", "--all", "--pid", self.process.pid, "--name", title]
                self.desktop.xdotool("search", *search, "windowactivate")
            return found != self.main and is_active and re.search(title, found.name) and found

        return self.wait(newest, f"the dialog “{title}”")

    def back(self):
        """Waits until the dialogs are gone."""
        self.wait(lambda: len(self.application.children) == 1, "the dialog to close")
        self.wait(lambda: self._active() == self.id, "the focus to return")

    def answer(self, title, button):
        """Gives all that the dialog said."""
        dialog = self.dialog(title)
        text = "\n".join(widget.name for widget in dialog.walk())
        self.find("button", f"(.*_.* )?{button}", dialog).activate()
        return text

    def confirm_file(self):
        """A file dialog ignores Return until it has listed the folder that was typed. A Return
        repeated too soon would reach the button that opened the dialog."""
        before = self.application.children

        def has_changed():
            time.sleep(0.3)
            try:
                return self.application.children != before
            except DBusException:  # it was the program's last question
                return True

        def is_answered():
            self.keys("Return")
            return any(has_changed() for _ in range(10))

        wait_for(is_answered, "the file dialog")

    def name_file(self, title, path, **choices):
        """Answers a file dialog. Each of the `choices` is a list's name and its item."""
        dialog = self.dialog(title)
        for name, item in choices.items():
            self.choose(name, item, dialog)

        def is_selected():
            time.sleep(0.05)
            return self.desktop.clipboard("primary") == str(path)

        def is_typed():
            """A dialog that is still opening may select its own name again, in mid-word."""
            self.keys("ctrl+l", "ctrl+a")
            self.type(str(path))
            self.keys("shift+End", "Delete", "ctrl+a")
            return any(is_selected() for _ in range(40))

        self.wait(is_typed, "the file's name")
        self.confirm_file()

    def save(self, title, name, **choices):
        path = self.folder / name
        self.name_file(title, path, **choices)
        self.wait(path.exists, name)
        self.back()
        return path

    def export(self, name, **choices):
        self.keys("ctrl+e")
        return Raster(self.save("Export as GeoTIFF", name, **choices))

    def figure(self, name, title=""):
        """Goes through the figure's dialog, which must be opening."""
        dialog = self.dialog("^Figure")
        self.type(title)
        self.says(r"\d+ × \d+ mm", dialog)
        self.find("button", ".*Save…", dialog).activate()
        return self.save("Save the Figure", name)

    def command(self):
        """What “Copy as Command” gives, which must differ from the last time."""
        before = self.desktop.clipboard()
        self.keys("ctrl+shift+c")
        return self.wait(lambda: (now := self.desktop.clipboard()) != before and now, "a command")

    def act(self, action, number):
        """Activates an action of the window, as a desktop's global menu would."""
        self.desktop.session.call_blocking(
            self.desktop.owner_of(self.process.pid),
            "/org/nadir/Nadir/window/1",
            "org.gtk.Actions",
            "Activate",
            "sava{sv}",
            (action, [number], {}),
        )

    # Seeing

    @cached_property
    def canvas(self):
        return self.find("image", "Scene", self.main)

    @cached_property
    def state(self):
        return self.find("label", "Exact|Preview|Working…", self.main)

    def picture(self):
        """The middle of the canvas, which no control covers."""
        x, y, width, height = self.box(self.canvas)
        return self.desktop.photograph((x + width // 2 - 60, y + height // 2 - 90, 180, 180))

    def settled(self, unlike=None, like=None):
        """Waits for an exact picture at rest, that differs from one or equals another."""
        self.may_have_taken_focus = False

        last, state = None, self.state

        def rests():
            nonlocal last
            before, last = last, self.picture()
            return (
                np.array_equal(before, last)
                and (unlike is None or np.any(last != unlike, axis=2).mean() > 0.01)
                and (like is None or np.array_equal(last, like))
                and state.name == "Exact"
                and np.array_equal(last, self.picture())
            )

        self.wait(rests, "the picture")
        return last

    @contextmanager
    def names_announced(self):
        """Collects the names that widgets take on, however briefly."""
        names, bus = [], self.desktop.bus
        receiver = bus.add_signal_receiver(
            lambda kind, first, second, value, *rest: names.append(value),
            "PropertyChange",
            "org.a11y.atspi.Event.Object",
        )
        yield names
        while GLib.MainContext.default().iteration(False):
            pass
        receiver.remove()

    # Ending

    def close(self):
        """Closes the window, which must end the program without a fault."""
        if self.process.poll() is None:
            self.keys("ctrl+q")
        wait_for(self._has_ended, "the program to end")
        assert_clean(self.process.returncode, self.log.read_text())

    def _has_ended(self):
        try:
            dialogs = self.application.children[1:]
            discard = dialogs and dialogs[-1].search("button", ".*Discard")
            if discard:
                discard.activate()
        except DBusException:
            pass
        return self.process.poll() is not None
