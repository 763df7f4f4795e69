"""The program's widgets as a screen reader sees them, through AT-SPI's D-Bus interfaces."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property

import dbus

CHECKED, FOCUSABLE, FOCUSED, PRESSED, SENSITIVE = 4, 11, 12, 20, 24
ROOT = "/org/a11y/atspi/accessible/root"
LAST_LISTINGS = {}  # by the program's name on the bus


def applications(bus):
    return Accessible(bus, "org.a11y.atspi.Registry", ROOT).children


@cache
def role_of(widget):
    """A widget keeps its role, and each search asks for hundreds."""
    return str(widget.call("Accessible", "GetRoleName"))


def known_families(items, is_thorough):
    """The children's paths, for the listed widgets that need not be asked for them.

    A hidden child is listed too, so a family of the right size may still lack a new one.
    """
    counts = {item[0][1]: item[4] for item in items}
    if is_thorough:
        return {path: [] for path, count in counts.items() if count == 0}
    children = defaultdict(list)
    for (_, path), _, (_, parent), *_ in items:
        children[parent].append(path)
    return {path: children[path] for path, count in counts.items() if len(children[path]) == count}


@dataclass(frozen=True)
class Accessible:
    bus: dbus.bus.BusConnection = field(repr=False)
    owner: str
    path: str

    def call(self, interface, method, signature="", *arguments, path=None):
        interface = interface if "." in interface else f"org.a11y.atspi.{interface}"
        return self.bus.call_blocking(
            self.owner, path or self.path, interface, method, signature, arguments, timeout=60
        )

    def get(self, interface, name):
        interface = f"org.a11y.atspi.{interface}"
        return self.call("org.freedesktop.DBus.Properties", "Get", "ss", interface, name)

    @property
    def name(self):
        return str(self.get("Accessible", "Name"))

    @property
    def role(self):
        return role_of(self)

    @cached_property
    def parent(self):
        return Accessible(self.bus, *self.get("Accessible", "Parent"))

    @property
    def children(self):
        """Hidden widgets are left out."""
        return [Accessible(self.bus, *child) for child in self.call("Accessible", "GetChildren")]

    @property
    def text(self):
        return str(self.call("Text", "GetText", "ii", 0, self.get("Text", "CharacterCount")))

    @property
    def box(self):
        """x, y, width and height in its window."""
        return [int(number) for number in self.call("Component", "GetExtents", "u", 1)]

    def has(self, state):
        return bool(self.call("Accessible", "GetState")[0] >> state & 1)

    def activate(self):
        assert self.call("Action", "DoAction", "i", 0)

    def lineage(self):
        """Itself, and the widgets around it up to its window."""
        return [] if self.path == ROOT else [self, *self.parent.lineage()]

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def _list_known(self):
        """One call lists the widgets that have been asked about before, hidden ones too."""
        LAST_LISTINGS[self.owner] = self.call("Cache", "GetItems", path="/org/a11y/atspi/cache")
        return LAST_LISTINGS[self.owner]

    def _discover(self, families):
        """Asks about the widgets in this one, where `families` lacks them. Gives all the paths."""
        if self.path in families:
            children = [Accessible(self.bus, self.owner, path) for path in families[self.path]]
        else:
            children = self.children
        return {self.path}.union(*(child._discover(families) for child in children))

    def _search_known(self, items, role, pattern):
        parents = {item[0][1]: item[2][1] for item in items}

        def shows(widget):
            if widget == self or widget.path not in parents:
                return widget == self
            parent = Accessible(self.bus, self.owner, parents[widget.path])
            # The pages of a stack are not among its children.
            return shows(parent) and (widget in parent.children or widget.role == "tab panel")

        named = [item[0] for item in items if re.fullmatch(pattern, item[6], re.DOTALL)]
        found = [Accessible(self.bus, *address) for address in named]
        found = [one for one in found if one.role == role and one.box[2] > 0 and shows(one)]
        return min(found, key=lambda widget: widget.box[1::-1], default=None)

    def _search_last_listing(self, role, pattern):
        with suppress(dbus.DBusException):  # a listed widget has gone
            found = self._search_known(LAST_LISTINGS.get(self.owner, []), role, pattern)
            if found is not None and re.fullmatch(pattern, found.name, re.DOTALL):
                return found
        return None

    def search(self, role, pattern, is_thorough=True):
        """The topmost widget in this one whose whole name matches, or None. A search that is not
        thorough may miss a new widget."""
        found = None if is_thorough else self._search_last_listing(role, pattern)
        if found is not None:
            return found
        items = self._list_known()
        found = self._search_known(items, role, pattern)
        if found is not None:
            return found
        if self._discover(known_families(items, is_thorough)) <= {item[0][1] for item in items}:
            return None
        return self._search_known(self._list_known(), role, pattern)
