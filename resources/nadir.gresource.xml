<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/nadir/Nadir">
    <file>shaders/tile.frag</file>
    <file>shaders/tile.vert</file>
    <file>style.css</file>
    <file>ui/window.ui</file>
    <file alias="gtk/help-overlay.ui">ui/shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.nadir.Nadir.svg">icons/org.nadir.Nadir.svg</file>
    <file alias="icons/scalable/actions/nadir-spectrum-symbolic.svg">icons/spectrum-symbolic.svg</file>
  </gresource>
</gresources>
