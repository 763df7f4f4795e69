"""Generated from the registry: every card opens. A seeded run of random actions ends cleanly."""

import json
import random
import re
from contextlib import suppress

from dbus import DBusException

from accessible import PRESSED, SENSITIVE

CARDS_AT_ONCE = 7


def expand(window, card):
    """Opens a card and each of its sections."""
    toggle, *_ = (widget for widget in card.walk() if widget.role == "button")
    if len(card.children) == 1:
        toggle.activate()
    window.wait(lambda: len(card.children) > 1, f"the card “{toggle.name}” to open")
    for section in card.children[1].children:
        if section.role == "button" and not section.name.endswith("…"):
            section.activate()
    return card


def test_every_card_opens_with_its_parameters_unset(start, scene, cli, tmp_path):
    modules = cli.json("modules")
    window = start(scene)
    window.settled()
    opened = set()
    for first in range(0, len(modules), CARDS_AT_ONCE):
        group = modules[first : first + CARDS_AT_ONCE]
        steps = [{"module": module["name"], "enabled": False} for module in group]
        recipe = tmp_path / f"steps-{first}.json"
        recipe.write_text(json.dumps({"version": 3, "steps": steps}))
        window.drop(recipe)
        for module in group:
            card = expand(window, window.card(re.escape(module["title"])))
            names = " ".join(widget.name for widget in card.walk())
            opened |= {module["name"] for one in module["parameters"] if one["title"] in names}

    assert opened == {module["name"] for module in modules if module["parameters"]}
    window.close()


KEYS = [
    *"123456smarptedbl",
    *("plus", "minus", "Escape", "Delete", "ctrl+z", "ctrl+shift+z", "ctrl+0", "ctrl+1", "F9"),
]
DIALOG_KEYS = ["ctrl+e", "ctrl+shift+e", "ctrl+g", "ctrl+i", "ctrl+comma", "ctrl+s", "ctrl+n"]
CONTROLS = ("button", "switch", "checkbox", "tab")
ENDS_THE_RUN = ("Close", "Minimize", "Maximize", "Discard", "Save", "Export", "Open")


def work_a_control(window, within, chance):
    controls = [
        widget
        for widget in within.walk()
        if widget.role in CONTROLS
        and not any(word in widget.name for word in ENDS_THE_RUN)
        and widget.has(SENSITIVE)
        and not widget.has(PRESSED)
    ]
    if controls:
        chance.choice(controls).call("Action", "DoAction", "i", 0)


def leave_dialogs(window):
    def is_back():
        window.keys("Escape")
        return len(window.application.children) == 1

    window.wait(is_back, "the dialogs to close")


def test_random_actions_neither_crash_nor_warn(start, scene):
    """The sanitizers and GTK's own checks judge this one, through the exit status and stderr."""
    chance = random.Random(22)
    window = start(scene)
    window.settled()
    panel = window.find("widget", "NadirPipelinePanel")
    entered = set()
    for dialog_key in DIALOG_KEYS:
        for _ in range(3):
            window.keys(*chance.sample(KEYS, 2))
            corners = [(chance.uniform(0.2, 0.8), chance.uniform(0.3, 0.7)) for _ in range(2)]
            window.drag(window.canvas, *corners)
        with suppress(DBusException):
            work_a_control(window, panel, chance)
        window.keys("Escape", "1", dialog_key)
        dialog = window.dialog("")
        entered.add(dialog.name)
        with suppress(DBusException):
            work_a_control(window, dialog, chance)
        leave_dialogs(window)
        window.back()

    assert len(entered) >= len(DIALOG_KEYS) - 1
    window.close()
