"""drag_source.py ACTION FILE...: a small window to drag files from. It prints how that goes."""

import os
import sys

os.environ.update(GTK_A11Y="none", GSK_RENDERER="cairo")

import gi  # noqa: E402

gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

said = set()


def say(word):
    if word not in said:
        print(word, flush=True)
    said.add(word)


def begin(source, drag):
    say("dragging")
    drag.connect("notify::selected-action", lambda *_: say("accepted"))


uris = "".join(f"{Gio.File.new_for_path(path).get_uri()}\r\n" for path in sys.argv[2:])
content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes.new(uris.encode()))
source = Gtk.DragSource(content=content, actions=getattr(Gdk.DragAction, sys.argv[1]))
source.connect("drag-begin", begin)
source.connect("drag-end", lambda source, drag, deletes: say("deleted" if deletes else "ended"))
window = Gtk.Window(title="drag source", decorated=False, default_width=120, default_height=40)
window.add_controller(source)
window.present()
say("ready")
GLib.timeout_add_seconds(60, os._exit, 1)
GLib.MainLoop().run()
