<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-crowdlens">
    <comment>Crowdlens project</comment>
    <icon name="crowdlens"/>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.crowdlens"/>
  </mime-type>
</mime-info>
