# SPDX-License-Identifier: LGPL-2.1-or-later
"""Windows for scripts. GTK runs on a thread of its own, so they stay alive while a script works."""

from __future__ import annotations

import atexit
import logging
import os
import threading
from typing import Any

from gi.repository import CuGraphics, CuGraphicsGtk, Gdk, GLib, Gtk

from ..CuGraphics.conversion import Conversion
from ..CuGraphics.errors import _, unsupported
from ..CuGraphics.pictures import Picture

# Milliseconds for which a new window stays hidden, so that it can open at its picture's size.
_FIRST_SIZE_PATIENCE = 250

# Only GTK's thread touches the widgets, so no collection on another thread can finalize one.
_widgets: dict[Window, Gtk.Window] = {}
_open: dict[Window, CuGraphics.Viewer] = {}


def _close_viewer(window: Gtk.Window, viewer: CuGraphics.Viewer) -> bool:
    """Stops GTK from destroying the window, which a pending _reveal() could then show again."""
    viewer.close()
    return Gdk.EVENT_STOP


class Window:
    """A viewer's window, for any thread. No call waits for GTK's, which may be waiting for ours."""

    def __init__(self, viewer: CuGraphics.Viewer, picture: Picture) -> None:
        self._lock = threading.Lock()
        self._view: CuGraphicsGtk.View | None = None
        # The latest picture, until GTK's thread has made the view.
        self._early: Picture | None = picture
        # The view that keep() gave a picture to, and its context. It outlives the window.
        self._keeper: tuple[CuGraphicsGtk.View, CuGraphics.Context] | None = None
        self._handlers: list[int] = []
        self._is_fitting = False
        self._has_closed = threading.Event()
        _open[self] = viewer
        GLib.idle_add(self._create, viewer)

    def present(self, picture: Picture, stream: CuGraphics.Stream | None) -> None:
        with self._lock:
            view = self._view
            if self._early is not None:
                self._early = picture
        if view is not None:
            view.present(*picture, stream)

    def keep(self, picture: Picture, stream: CuGraphics.Stream | None) -> bool:
        """Shows the picture, and keeps it for read_kept(). False if there is no view."""
        with self._lock:
            view = self._view
        if view is None:
            return False
        # The override would only work out the arguments again.
        base: Any = super(CuGraphicsGtk.View, view)
        is_tensor = isinstance(picture.source, CuGraphics.Tensor)
        (base.present if is_tensor else base.present_frame)(*picture, stream)
        self._keeper = view, picture.source.get_context()
        return True

    def read_kept(self) -> Picture:
        assert self._keeper is not None
        view, context = self._keeper
        rgba = CuGraphicsGtk.texture_to_tensor(context, view.to_texture())
        return Picture(rgba, Conversion(layout="hwc"))

    def show_paintable(self, paintable: CuGraphicsGtk.Paintable) -> None:
        GLib.idle_add(self._replace_view, paintable)

    def close(self) -> None:
        GLib.idle_add(self._destroy)

    def wait(self, timeout: float | None) -> bool:
        if GLib.MainContext.default().is_owner():
            raise unsupported(_("wait() would stop GTK's main loop. Call it on another thread."))
        return self._has_closed.wait(timeout)

    def _create(self, viewer: CuGraphics.Viewer) -> None:
        view = CuGraphicsGtk.View()
        window = _widgets[self] = Gtk.Window(title=viewer.title, child=view)
        window.connect("close-request", _close_viewer, viewer)
        for side in ("width", "height"):
            self._handlers.append(view.connect(f"notify::picture-{side}", self._follow_picture))
            window.connect(f"notify::default-{side}", self._fit_once_more)
        keys = Gtk.ShortcutController()
        trigger = Gtk.ShortcutTrigger.parse_string("<Control>w")
        keys.add_shortcut(Gtk.Shortcut.new(trigger, Gtk.NamedAction.new("window.close")))
        window.add_controller(keys)

        try:
            with self._lock:
                picture, self._early, self._view = self._early, None, view
                if picture is not None:
                    view.present(*picture)
        except (CuGraphics.ClosedError, CuGraphics.ContextLostError):
            pass  # The script may have closed the picture's context meanwhile.
        except GLib.Error as error:
            # The window opens all the same, or nobody could close it and end a wait().
            message = _("A picture could not be shown: %s")
            logging.getLogger("cugraphics").warning(message, error.message)
        GLib.timeout_add(_FIRST_SIZE_PATIENCE, self._reveal)

    def _reveal(self) -> None:
        if (window := _widgets.get(self)) is not None and not window.get_visible():
            if self._view is not None:
                self._view.realize_on_cpu()
            window.present()
            window.get_child().grab_focus()

    def _follow_picture(self, *_: object) -> None:
        self._is_fitting = False
        self._fit()
        self._is_fitting = True
        GLib.idle_add(self._reveal)

    def _fit(self) -> None:
        if (window := _widgets.get(self)) is not None and self._view is not None:
            window.set_default_size(-1, -1)

    def _fit_once_more(self, *_: object) -> None:
        """GTK keeps each size that the display reports, even one from before the last _fit()."""
        if self._is_fitting:
            self._is_fitting = False
            GLib.idle_add(self._fit)

    def _drop_view(self) -> None:
        with self._lock:
            view, self._view = self._view, None
        while view is not None and self._handlers:
            view.disconnect(self._handlers.pop())

    def _replace_view(self, paintable: CuGraphicsGtk.Paintable) -> None:
        self._drop_view()
        if (window := _widgets.get(self)) is not None:
            # A picture's natural size is the paintable's, which may be a few pixels.
            size = window.get_preferred_size()[1]
            if min(window.get_default_size()) <= 0:
                window.set_default_size(size.width, size.height)
            window.set_child(Gtk.Picture(paintable=paintable))
            # A paintable's frames stay on the GPU, so the window needs GTK's usual renderer.
            window.set_visible(False)
            window.unrealize()
            self._reveal()

    def _destroy(self) -> None:
        self._drop_view()
        if (window := _widgets.pop(self, None)) is not None:
            window.set_child(None)
            window.destroy()
        _open.pop(self, None)
        self._has_closed.set()


class _GtkThread(threading.Thread):
    running: _GtkThread | None = None

    def __init__(self) -> None:
        super().__init__(name="cugraphics-gtk", daemon=True)
        self._loop = GLib.MainLoop()
        self._process = os.getpid()

    def run(self) -> None:
        self._loop.run()
        # Otherwise GDK destroys the context only after join() returns, while GL may be exiting.
        Gdk.GLContext.clear_current()

    def stop(self) -> None:
        if os.getpid() != self._process:
            return
        for viewer in list(_open.values()):
            viewer.close()
        # After the closes and the releases that they queue.
        GLib.idle_add(self._loop.quit, priority=GLib.PRIORITY_LOW)
        self.join(timeout=5)


def open_window(viewer: CuGraphics.Viewer, picture: Picture) -> Window | None:
    """None if there is no display."""
    if not Gtk.init_check() or Gdk.Display.get_default() is None:
        return None

    # Where a main loop runs already, on this thread or another, that one serves.
    context = GLib.MainContext.default()
    if _GtkThread.running is None and not context.is_owner() and context.acquire():
        context.release()
        _GtkThread.running = _GtkThread()
        _GtkThread.running.start()
        atexit.register(_GtkThread.running.stop)
    return Window(viewer, picture)
