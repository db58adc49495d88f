# SPDX-License-Identifier: LGPL-2.1-or-later
"""Lets a paintable take any array, and adds show() for scripts that have no window."""

from .paintable import Paintable
from .viewer import Viewer, show

__all__ = ["Paintable", "Viewer", "show"]
