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
    <file alias="icons/scalable/actions/nadir-identify-symbolic.svg">icons/identify-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-ruler-symbolic.svg">icons/ruler-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-point-symbolic.svg">icons/point-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-line-symbolic.svg">icons/line-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-rectangle-symbolic.svg">icons/rectangle-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-polygon-symbolic.svg">icons/polygon-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-vertices-symbolic.svg">icons/vertices-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-brush-symbolic.svg">icons/brush-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-eraser-symbolic.svg">icons/eraser-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-training-polygon-symbolic.svg">icons/training-polygon-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-grow-symbolic.svg">icons/grow-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-bottom-pane-symbolic.svg">icons/bottom-pane-symbolic.svg</file>
    <file alias="icons/scalable/actions/nadir-left-pane-symbolic.svg">icons/left-pane-symbolic.svg</file>
    <file>images/vegetation.jpg</file>
    <file>images/land-cover.jpg</file>
    <file>images/change.jpg</file>
    <file>images/forest-loss.jpg</file>
    <file>images/minerals.jpg</file>
  </gresource>
</gresources>
