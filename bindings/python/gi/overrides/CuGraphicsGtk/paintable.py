# SPDX-License-Identifier: LGPL-2.1-or-later
"""The paintable, with arrays, keywords and foreign streams."""

from __future__ import annotations

from typing import Any, SupportsIndex

from gi import overrides
from gi.repository import CuGraphics, CuGraphicsGtk

from ..CuGraphics import pixels
from ..CuGraphics.classes import Closable
from ..CuGraphics.host import ArrayLike
from ..CuGraphics.streams import StreamLike, as_stream, keep


@overrides.override
class Paintable(Closable, CuGraphicsGtk.Paintable):
    # PyGObject takes the namespace from this.
    __module__ = __package__

    def present(
        self,
        source: ArrayLike,
        conversion: CuGraphics.Conversion | None = None,
        stream: StreamLike = None,
        **options: Any,
    ) -> bool:
        """Shows any array, or a Frame. The keywords are those of Conversion."""
        return pixels.send(
            self, source, conversion, stream, options, super().present, super().present_frame
        )

    def present_frame(
        self,
        frame: CuGraphics.Frame,
        conversion: CuGraphics.Conversion | None = None,
        stream: StreamLike = None,
        **options: Any,
    ) -> bool:
        return self.present(frame, conversion, stream, **options)

    def lend_surface(
        self, width: SupportsIndex, height: SupportsIndex, stream: StreamLike = None
    ) -> CuGraphics.Surface:
        surface = super().lend_surface(width, height, as_stream(stream, self))
        keep(self, stream)
        return surface

    def __repr__(self) -> str:
        counts = f"{self.get_n_shown()} shown, {self.get_n_dropped()} dropped"
        return f"<CuGraphicsGtk.Paintable {'closed' if self.is_closed() else counts}>"
