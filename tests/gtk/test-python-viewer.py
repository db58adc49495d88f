# SPDX-License-Identifier: LGPL-2.1-or-later
"""show() in windows. Most tests own the main context, so that they may look at the widgets."""

import time
import uuid

import gi
import numpy
import python_support
from picture_files import noise, saved, written_by

import cugraphics as cug

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

RGB = noise(30, 40, 3)
RAMP = numpy.linspace(0, 1, 30 * 40, dtype="float32").reshape(30, 40)
HOLES = numpy.where(noise(30, 40) < 9, numpy.nan, RAMP)
LABELS = noise(30, 40) % 7


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        if not GLib.MainContext.default().iteration(False):
            time.sleep(0.002)


def find_window(title):
    return next((each for each in Gtk.Window.get_toplevels() if each.get_title() == title), None)


def with_alpha(pixels):
    return pixels if pixels.shape[2] == 4 else numpy.insert(pixels, 3, 255, 2)


class InMainLoop(python_support.Case):
    def setUp(self):
        Gtk.init()
        self.assertTrue(GLib.MainContext.default().acquire())
        self.addCleanup(GLib.MainContext.default().release)
        self.addCleanup(python_support.settle)

    def show(self, source, **options):
        viewer = cug.show(source, "test", **options)
        self.addCleanup(wait_until, lambda: find_window("test") is None)
        self.addCleanup(viewer.close)
        wait_until(lambda: find_window("test") and find_window("test").get_mapped())
        # A source of the window's that never runs would keep the view's pictures until the exit.
        self.addCleanup(find_window("test").get_child().close)
        return viewer, find_window("test")

    def test_latest_picture_and_options_reach_the_view(self):
        viewer = cug.show(RAMP * 0, "test", color_map="magma")
        viewer.update(RAMP)
        viewer, window = self.show(RAMP * 0.5, color_map="viridis")
        view = window.get_child()
        self.assertIsInstance(view, cug.gtk.View)
        for source in (RAMP * 0.5, 1 - RAMP):
            expected = saved(source, color_map="viridis")
            self.assert_same(written_by(view.save)[..., :3], expected)
            viewer.update(1 - RAMP)

    def test_window_follows_a_new_shape(self):
        viewer, window = self.show(noise(20, 80))
        viewer.update(noise(80, 20))
        wait_until(lambda: 0 < 1.5 * window.get_width() < window.get_height())
        viewer.update(noise(20, 80))
        wait_until(lambda: window.get_width() > 1.5 * window.get_height())

    def test_window_opens_if_its_first_picture_fails(self):
        with self.assertLogs("cugraphics") as logs:
            viewer, window = self.show(noise(5, 5, 300), tiles=(60000, 1))
        self.assertIn("The grid would have more", logs.output[0])
        self.assertTrue(viewer.update(RGB, tiles=None))
        wait_until(lambda: window.get_child().get_n_shown() == 1)

    def test_closed_by_the_user(self):
        viewer, window = self.show(RGB)
        window.close()
        self.assertFalse(viewer.update(RGB // 2))
        self.assert_same(written_by(viewer.save), RGB)
        self.assertRaises(cug.NotSupportedError, viewer.wait)

    def test_saves_what_only_the_view_has(self):
        viewer, window = self.show(RGB)
        for source in (HOLES, noise(30, 40, 4), noise(5, 6, 10), noise(3, 30, 4, 3)):
            tensor = cug.Tensor.from_object(source)
            self.assertTrue(viewer.update(tensor))
            tensor.to_buffer().fill(0)
            self.assert_same(written_by(viewer.save), saved(source))
        window.close()
        wait_until(lambda: find_window("test") is None)
        self.assert_same(written_by(viewer.save), saved(source))

    def test_saves_the_latest_picture_while_paused(self):
        viewer, window = self.show(RGB)
        wait_until(lambda: window.get_child().get_n_shown() == 1)
        viewer.update(RGB // 2)
        viewer.update(RGB // 3)
        window.get_child().set_paused(True)
        self.assert_same(written_by(viewer.save), RGB // 3)

    def test_publishes_values_from_an_open_window(self):
        viewer, _window = self.show(RGB)
        viewer.update(RGB)
        # Wayland's socket is in the runtime folder, so this test cannot have a private one.
        cug.show(RAMP, "test", publish=(name := f"test {uuid.uuid4()}"))
        with cug.Receiver(self.context, name) as receiver, receiver.receive(timeout=60) as frame:
            self.assert_same(frame.numpy(), RAMP)

    def test_paintable_takes_the_window_over(self):
        viewer, window = self.show(RGB)
        paintable = viewer.paintable
        wait_until(lambda: paintable.get_n_shown() == 1)
        self.assertIs(window.get_child().get_paintable(), paintable)
        viewer.update(noise(5, 7, 3))
        wait_until(lambda: paintable.get_intrinsic_width() == 7)
        paintable.close()
        self.assertFalse(viewer.update(RGB))

    def test_viewer_of_a_paintable(self):
        with cug.gtk.Viewer("own", cug.gtk.Paintable()) as viewer:
            self.assertTrue(viewer.update(RGB))
            self.assertEqual(viewer.paintable.get_intrinsic_width(), 40)
            self.assertFalse(viewer.wait(0))
            viewer.paintable = other = cug.gtk.Paintable()
        self.assertTrue(other.is_closed() and viewer.wait(0))

    def test_save_looks_like_the_view(self):
        """The view's rules are in C and need GTK, so save() has its own copy of them."""
        rgba = noise(30, 40, 4)
        cases = [
            *((each, {}) for each in (RGB, rgba, RGB / 255, RGB / 50 - 2, rgba / 50, HOLES)),
            *((RAMP * scale + bias, {}) for scale in (0, 0.05, 0.5, 9) for bias in (-1, 0, 2)),
            *((LABELS.astype(each), {}) for each in ("?", "u1", "i1", "u2", "i2", "i4", "u8")),
            *((noise(count, 6, 10), {}) for count in (5, 7, 12, 64)),
            (noise(3, 3, 100, 120), {"tiles": (2, 3), "flip": True}),
            (noise(3, 6, 10), {"layout": "nhw", "region": (1, 2, 7, 3)}),
            (LABELS + 100, {}),
            *((LABELS, {"size": (50, 50), "filter": each}) for each in (None, "nearest")),
            (RGB.astype("i4"), {}),
            (RAMP - 0.2, {"range": "minmax"}),
            (RAMP - 0.2, {"color_map": "magma"}),
            (RAMP, {"depth": (0.1, 10)}),
            (RGB / 255, {"mean": 0.2, "std": 0.5}),
            (rgba, {"range": "minmax", "alpha": "keep"}),
            (HOLES, {"size": (50, 50), "fit": "contain", "flip": True}),
            (RGB, {"boxes": [(0, 0, 9, 9), (5, 3, 20, 17)], "size": (8, 8)}),
        ]
        view = cug.gtk.View()
        self.addCleanup(view.close)
        for index, (source, options) in enumerate(cases):
            with self.subTest(index):
                view.present(source, **options)
                expected = with_alpha(written_by(view.save))
                self.assert_same(with_alpha(saved(source, **options)), expected)


class InScript(python_support.Case):
    def run_script(self, source, **environment):
        source = "import cugraphics as cug, numpy\nbatch = numpy.zeros((6, 9, 9))\n" + source
        run = python_support.run_python("-c", source, FAKE_CUDA_LEAKS="0", **environment)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertNotRegex(run.stderr, "Traceback|CRITICAL|WARNING")
        return run

    def test_frames_are_drawn_while_the_script_works(self):
        source = """
import time
viewer = cug.show(batch)
while viewer._output._view is None or viewer._output._view.get_n_shown() < 3:
    assert viewer.update(batch)
    time.sleep(0.01)
print(viewer.wait(0), isinstance(viewer, cug.gtk.Viewer))
"""
        self.assertEqual(self.run_script(source).stdout, "False True\n")

    def test_window_leaves_the_gpu_alone(self):
        source = """
import os, time
{}
from gi.repository import GLib, Gtk
Gtk.init()
main = GLib.MainContext.default()
main.acquire()

def tell(window):
    while not window.get_mapped():
        main.iteration(False) or time.sleep(0.002)
    print(window.get_renderer().__gtype__.name)

viewer = cug.show(batch)
while not (windows := Gtk.Window.list_toplevels()):
    main.iteration(False)
tell(windows[0])
paintable = viewer.paintable
while not isinstance(windows[0].get_child(), Gtk.Picture):
    main.iteration(False)
tell(windows[0])
(other := Gtk.Window()).present()
tell(other)
"""
        run = self.run_script(source.format("cug.gtk; os.environ.pop('GSK_RENDERER', None)"))
        of_view, of_paintable, of_other = run.stdout.split()
        self.assertEqual((of_view, of_paintable), ("GskCairoRenderer", of_other))

        run = self.run_script(source.format("cug.gtk"), GSK_RENDERER="opengl")
        self.assertEqual(len(set(run.stdout.split())), 1, run.stdout)

    def test_save_at_exit(self):
        source = """
import atexit, tempfile, time, os
folder = tempfile.TemporaryDirectory()
atexit.register(lambda: (viewer.save(f"{folder.name}/last.png"), print(*os.listdir(folder.name))))
viewer = cug.show(batch)
while viewer._output._view is None:
    time.sleep(0.01)
for _ in range(20):
    viewer.update(batch)
"""
        self.assertEqual(self.run_script(source).stdout, "last.png\n")

    def test_gtks_thread_leaves_no_gl_context_for_after_its_join(self):
        source = """
import threading, time
cug.gtk
from gi.repository import Gdk, GLib

class LastWords:
    def __del__(self):
        print(Gdk.GLContext.get_current())

of_thread = threading.local()
viewer = cug.show(batch)
GLib.idle_add(setattr, of_thread, "last_words", LastWords())
while viewer._output._view is None or viewer._output._view.get_n_shown() == 0:
    time.sleep(0.01)
"""
        self.assertEqual(self.run_script(source, GSK_RENDERER="opengl").stdout, "None\n")

    def test_exit_at_once(self):
        self.run_script("cug.show(batch)")

    def test_exit_with_a_context_that_only_a_view_holds(self):
        """With an attribute on the context, its last unref but one calls into Python."""
        source = """
import cugraphics.gtk
from gi.repository import Gtk
Gtk.init()
context = cug.Context(cug.Device.get(0))
context.label = "mine"
view = cug.gtk.View()
Gtk.Window(child=view)
view.present(cug.Tensor(context, "uint8", (30, 40, 3)))
del context, view
"""
        self.run_script(source)

    def test_no_display_with_gtk_loaded(self):
        source = "print(cug.gtk.show(batch).wait(), cug.gtk.show(batch).update(batch))"
        run = self.run_script(source, DISPLAY="", WAYLAND_DISPLAY="")
        self.assertEqual((run.stdout, run.stderr.count("no display")), ("True True\n", 1))


python_support.main()
