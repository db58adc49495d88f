<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/cugraphics/tests">
    <file>kernels.fatbin</file>
  </gresource>
</gresources>
