<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-wavelens-project">
    <comment>Wavelens project</comment>
    <sub-class-of type="application/json"/>
    <icon name="wavelens"/>
    <glob pattern="*.wavelens"/>
    <magic priority="60">
      <match type="string" offset="0" value="{">
        <match type="string" offset="1:16" value='"wavelens": "project"'/>
      </match>
    </magic>
  </mime-type>
</mime-info>
