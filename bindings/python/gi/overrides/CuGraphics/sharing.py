# SPDX-License-Identifier: LGPL-2.1-or-later
"""Senders and receivers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gi.repository import CuGraphics, Gio, GLib

from . import tasks
from .classes import override
from .errors import TimedOut, _, invalid
from .streams import StreamLike, as_stream, keep
from .swapchain import TakesArrays
from .values import DTypeLike, Shape, as_dtype, as_shape, name_of

_FOREVER = -1


def _as_microseconds(seconds: float | None) -> int:
    if seconds is None:
        return _FOREVER
    microseconds = seconds * 1e6
    if not microseconds >= 0:
        raise invalid(_("The time to wait is negative. Pass 0 not to wait."))
    return round(microseconds) if microseconds < GLib.MAXINT64 else _FOREVER


@override
class Sender(TakesArrays, CuGraphics.Sender):
    def lend_tensor(
        self, dtype: DTypeLike, shape: Shape, stream: StreamLike = None
    ) -> CuGraphics.Tensor:
        """The memory of the next frame. Fill it, and then call present_lent()."""
        tensor = super().lend_tensor(as_dtype(dtype), as_shape(shape), as_stream(stream, self))
        keep(self, stream)
        return tensor

    def _describe(self) -> str:
        return f"{self.get_name()!r} {self.get_n_presented()} presented"


@override
class Receiver(CuGraphics.Receiver):
    def receive(
        self, timeout: float | None = None, cancellable: Gio.Cancellable | None = None
    ) -> CuGraphics.Tensor:
        """The latest frame that is new. After `timeout` seconds it raises a TimeoutError."""
        try:
            return super().receive(_as_microseconds(timeout), cancellable)
        except GLib.Error as error:
            if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.TIMED_OUT):
                raise
            raise TimedOut(error.message, error.domain, error.code) from None

    def receive_async(
        self,
        cancellable: Gio.Cancellable | None = None,
        callback: Callable[..., object] | None = None,
        *user_data: object,
    ) -> Any:
        start, finish = super().receive_async, self.receive_finish
        return tasks.call(start, finish, cancellable, callback, user_data, consumes=True)

    def _describe(self) -> str:
        return f"{self.get_name()!r} route {name_of(self.get_route())}"
