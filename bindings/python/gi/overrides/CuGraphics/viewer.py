# SPDX-License-Identifier: LGPL-2.1-or-later
"""show(), and the viewer that takes its pictures to a window, a notebook or another process."""

from __future__ import annotations

import contextlib
import functools
import importlib
import logging
import os
import sys
import threading
import weakref
from typing import Any

from gi.repository import CuGraphics, GLib

from . import grid, notebook, publishing, saving
from .classes import Closable, describe, entry_point, with_entry_points
from .errors import _, invalid
from .host import ArrayLike
from .pictures import Picture, Sources
from .streams import context_of

_lock = threading.RLock()
# A window or a running cell keeps its viewer. Any other goes when its caller drops it.
_viewers: weakref.WeakValueDictionary[str, Viewer] = weakref.WeakValueDictionary()
# By the name that each publishes under. They go on until they are closed.
_publishers: dict[str, Viewer] = {}


@with_entry_points
class Viewer(Closable):
    """Shows the latest picture. show() makes it."""

    title: str = ""

    def __init__(self, title: str, paintable: Any = None) -> None:
        self.title = title
        self._paintable = paintable
        self._options: dict[str, Any] = {}
        # None while the window's view has the only copy.
        self._latest: Picture | None = None
        self._checked: object = None
        # A Window, an InlineOutput, or None where there is no display.
        self._output: Any = None
        self._sender: CuGraphics.Sender | None = None
        self._closed = threading.Event()

    def update(self, source: ArrayLike, **options: Any) -> bool:
        """Shows another picture, without waiting. False once the viewer is closed.

        The keywords join those of earlier calls. None takes one back.
        """
        return self._update(source, self._options, options)

    def _update(
        self,
        source: ArrayLike,
        earlier: dict[str, Any],
        given: dict[str, Any],
        copies: bool = False,
    ) -> bool:
        """`copies` keeps the source's own values here, where a window would keep only colours."""
        if self.is_closed():
            return False
        try:
            sources = Sources(source, given.pop("stream", None), self._paintable or self._sender)
            options = earlier | given
            if copies or (picture := self._leave_with_window(sources, options)) is None:
                picture, options = self._compose(sources, earlier, given)
                self._latest = picture = picture.copy(sources.stream)
                if self._output is not None:
                    self._output.present(picture, sources.stream)
            self._pass_on(picture, sources.stream)
        except GLib.Error:
            if self.is_closed():
                return False
            raise
        self._options = {name: each for name, each in options.items() if each is not None}
        return True

    def _leave_with_window(self, sources: Sources, options: dict[str, Any]) -> Picture | None:
        """A view checks and copies a picture itself, and a training loop should pay only once."""
        if hasattr(self._output, "keep"):
            with contextlib.suppress(CuGraphics.InvalidArgumentError):
                if self._output.keep(picture := sources.compose(**options), sources.stream):
                    self._latest = None
                    return picture
        return None

    def _compose(
        self, sources: Sources, earlier: dict[str, Any], given: dict[str, Any]
    ) -> tuple[Picture, dict[str, Any]]:
        """Also gives the options to keep for the next call.

        Earlier ones that do not fit the source, as a colour map does not fit RGB, are passed over
        and kept. If they fit it, but not with the given ones, the given ones replace them.
        """
        try:
            return self._compose_checked(sources, earlier | given), earlier | given
        except CuGraphics.InvalidArgumentError:
            if earlier.keys() <= given.keys():
                raise
        picture = self._compose_checked(sources, given)
        if given:
            with contextlib.suppress(CuGraphics.InvalidArgumentError):
                self._compose_checked(sources, earlier)
                return picture, given
        return picture, earlier | given

    def _compose_checked(self, sources: Sources, options: dict[str, Any]) -> Picture:
        picture = sources.compose(**options)
        # A check costs a conversion, so a loop pays for it once.
        if (key := (repr(picture.source), picture.conversion)) != self._checked:
            picture.check(sources.stream)
            self._checked = key
        return picture

    def _pass_on(self, picture: Picture, stream: CuGraphics.Stream | None) -> None:
        if self._paintable is not None:
            self._paintable.present(picture.source, grid.arrange(*picture), stream)
        if (sender := self._sender) is not None:
            publishing.publish(sender, picture, stream)

    def _publish(self, name: str) -> None:
        """It takes over from an earlier viewer, as when a cell runs again, so receivers stay."""
        if (earlier := _publishers.get(name)) is self:
            return
        picture = self._get_latest()
        context = context_of(picture.source)
        if earlier is not None and earlier._sender and earlier._sender.get_context() == context:
            sender, earlier._sender = earlier._sender, None
        else:
            if earlier is not None:
                earlier._stop_publishing()
            sender = CuGraphics.Sender(context, name)
        self._stop_publishing()
        self._sender, _publishers[name] = sender, self
        publishing.publish(sender, picture, None)

    def _stop_publishing(self) -> None:
        sender, self._sender = self._sender, None
        if sender is not None:
            _publishers.pop(sender.get_name(), None)
            sender.close()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the latest picture as save() does, also once the viewer is closed."""
        saving.write(self._get_latest(), path)

    def _get_latest(self) -> Picture:
        if (latest := self._latest) is not None:
            return latest
        if self._output is None:
            raise invalid(_("The viewer has no picture yet. Call update() first."))
        return self._output.read_kept()

    @property
    def paintable(self) -> Any:
        """A Paintable for drawing into the window directly, which then shows that alone."""
        with _lock:
            if self._paintable is None:
                source, conversion = self._get_latest()
                paintable = importlib.import_module("cugraphics.gtk").Paintable(context_of(source))
                paintable.present(source, grid.arrange(source, conversion))
                self._paintable = paintable
                if self._closed.is_set():
                    paintable.close()
                elif hasattr(self._output, "show_paintable"):
                    self._output.show_paintable(paintable)
        return self._paintable

    @paintable.setter
    def paintable(self, paintable: Any) -> None:
        self._paintable = paintable

    def is_closed(self) -> bool:
        return self._closed.is_set() or (
            self._paintable is not None and self._paintable.is_closed()
        )

    def close(self) -> None:
        self._closed.set()
        self._stop_publishing()
        for each in (self._paintable, self._output):
            if each is not None:
                each.close()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until the window has closed, and tells whether it has. True if there is none."""
        if self._output is not None:
            return self._output.wait(timeout)
        # A paintable may be in a window of the caller's own.
        return self._paintable is None or self._closed.wait(timeout)

    def _ipython_display_(self) -> None:
        """A cell that ends in show() has its picture already."""
        if not isinstance(self._output, notebook.InlineOutput):
            print(repr(self))
        elif not self._output.is_in_this_cell():
            self._output.add_to_cell(self, self._get_latest())

    def __repr__(self) -> str:
        return describe(self, f"{self.title!r}{' closed' if self.is_closed() else ''}")


def _open_window(viewer: Viewer) -> Any:
    """None if there is no display. A job that has none need not have GTK."""
    is_named = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not is_named and "gi.repository.CuGraphicsGtk" not in sys.modules:
        return None
    importlib.import_module("cugraphics.gtk")
    window = importlib.import_module("gi.overrides.CuGraphicsGtk.window")
    return window.open_window(viewer, viewer._get_latest())


@functools.cache
def _log_missing_display() -> None:
    logging.getLogger("cugraphics").warning(
        _(
            "There is no display, so show() opens no window. "
            "Use viewer.save() or publish=, or set DISPLAY or WAYLAND_DISPLAY."
        )
    )


def _open_output(viewer: Viewer, prefers_window: bool) -> None:
    shell = notebook.find_shell()
    if shell is None or prefers_window:
        viewer._output = _open_window(viewer)
    if viewer._output is None and shell is not None:
        viewer._output = notebook.InlineOutput(shell)
        viewer._output.add_to_cell(viewer, viewer._get_latest())
    if viewer._output is None:
        _log_missing_display()


def _find_viewer(title: str) -> Viewer | None:
    """Each cell of a notebook gets a picture of its own."""
    viewer = _viewers.get(title)
    output = viewer and viewer._output
    is_past = isinstance(output, notebook.InlineOutput) and not output.is_in_this_cell()
    return None if is_past else viewer


def show_in_viewer(
    source: ArrayLike,
    title: str,
    publish: str | None,
    options: dict[str, Any],
    prefers_window: bool,
) -> Viewer:
    with _lock:
        viewer = _find_viewer(title)
        is_new_name = publish is not None and _publishers.get(publish) is not viewer
        if viewer is not None and viewer._update(source, {}, options.copy(), is_new_name):
            if publish is not None:
                viewer._publish(publish)
            return viewer

        viewer = Viewer(title)
        viewer._update(source, {}, options)
        try:
            if publish is not None:
                viewer._publish(publish)
            _open_output(viewer, prefers_window)
        except BaseException:
            viewer.close()
            raise
        _viewers[title] = viewer
        return viewer


@entry_point
def show(
    source: ArrayLike, title: str = "cugraphics", *, publish: str | None = None, **options: Any
) -> Viewer:
    """Shows an array, a Frame, a GLImage or a list of them, in a window or below a notebook's cell.

    The same title replaces the picture. `publish` names a Sender that gets each picture too. The
    other keywords are those of Conversion, and `conversion` and `stream`.
    """
    return show_in_viewer(source, title, publish, options, prefers_window=False)
