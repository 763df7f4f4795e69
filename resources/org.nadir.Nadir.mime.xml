<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-landsat-mtl">
    <comment>Landsat metadata</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*_MTL.txt" weight="60"/>
    <glob pattern="*_MTL.xml" weight="60"/>
    <glob pattern="*_MTL.json" weight="60"/>
  </mime-type>
  <mime-type type="application/x-envi-header">
    <comment>ENVI header</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.hdr"/>
    <magic><match type="string" offset="0" value="ENVI"/></magic>
  </mime-type>
  <mime-type type="application/x-nadir-project">
    <comment>Nadir project</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.nadir"/>
  </mime-type>
</mime-info>
