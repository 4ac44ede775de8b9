<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gpuwb">
    <comment>GPU Workbench session</comment>
    <sub-class-of type="application/json"/>
    <icon name="gpu-workbench"/>
    <glob pattern="*.gpuwb"/>
    <magic priority="60">
      <match type="string" offset="0" value="{&quot;format&quot;:&quot;gpuwb&quot;"/>
    </magic>
  </mime-type>
</mime-info>
