# SPDX-License-Identifier: LGPL-2.1-or-later
"""The paintable and show() from Python."""

import gi
import numpy
import python_support

gi.require_version("CuGraphicsGtk", "1.0")
