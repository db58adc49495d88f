# SPDX-License-Identifier: LGPL-2.1-or-later
"""Watches an array change, with no GTK code. A PyTorch or CuPy array would stay on the GPU."""

import time

import gi
import numpy

gi.require_version("CuGraphicsGtk", "1.0")
from gi.repository import CuGraphicsGtk as CugGtk

y, x = numpy.mgrid[-4:4:240j, -6:6:360j].astype(numpy.float32)


def ripples(phase: float) -> numpy.ndarray:
    return numpy.stack([numpy.sin(numpy.hypot(x - c, y + c) * 2 - phase) for c in (-1, 0, 1)])


viewer = CugGtk.show(ripples(0), title="Ripples", layout="chw", range=(-1, 1))
while viewer.update(ripples(3 * time.monotonic() % (2 * numpy.pi)), layout="chw", range=(-1, 1)):
    time.sleep(0.01)
