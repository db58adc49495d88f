# SPDX-License-Identifier: LGPL-2.1-or-later
"""A training step of about 25 ms, with and without a window that shows each step's output."""

import importlib
import importlib.util
import os
import queue
import time

import gi
import numpy
from cug_bench import MEASURING, Side, report, skip, time_host, wants
from python_support import Cug

gi.require_version("CuGraphicsGtk", "1.0")
from gi.repository import CuGraphicsGtk as CugGtk
from gi.repository import GLib

# The test runner names a renderer, which a user leaves to show().
os.environ.pop("GSK_RENDERER", None)

STEP_SECONDS = 0.025
STEPS = 12
# The shape of what is shown, and the factor and term that make its values of random ones.
CASES = {
    "64 digits": ((64, 1, 28, 28) if MEASURING else (4, 1, 6, 6), 1, 0),
    "a signed field of 512x512": ((512, 512) if MEASURING else (8, 8), 4, -2),
    "a 1080p frame": ((3, 1080, 1920) if MEASURING else (3, 6, 8), 1, 0),
}
FORMS = {"reading each loss": True} | ({"free-running": False} if MEASURING else {})


class Training:
    """A convolutional network under Adam, with the batch that makes a step last long enough."""

    def __init__(self):
        self.torch = torch = importlib.import_module("torch")
        nn = torch.nn
        blocks = [
            (nn.Conv2d(64, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU()) for _ in range(8)
        ]
        self.model = nn.Sequential(*(layer for block in blocks for layer in block)).cuda()
        self.optimizer = torch.optim.Adam(self.model.parameters())
        self.synchronize = torch.cuda.synchronize
        size = 64
        for _ in range(3):
            self.batch = torch.randn(size, 64, 64, 64, device="cuda")
            side = Side("step", self.step, finish=self.synchronize)
            side.sample(3)
            size = max(round(size * STEP_SECONDS * 1e6 / side.sample(10)), 1)

    def step(self):
        self.optimizer.zero_grad()
        loss = (self.model(self.batch) - self.batch).square().mean()
        loss.backward()
        self.optimizer.step()
        return loss

    def upload(self, array):
        return self.torch.from_numpy(array).cuda()


class NoTraining:
    """For checking the rest where nothing is timed."""

    synchronize = staticmethod(Cug.Context.get_default().synchronize)
    upload = staticmethod(Cug.Tensor.from_object)

    def step(self):
        return numpy.float32(0)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the window shows no frame"
        time.sleep(0.005)


def bench(name, training, shape, factor, term, reads_loss):
    values = numpy.random.default_rng(1).random((2, *shape), "float32") * factor + term
    outputs = [training.upload(each) for each in values]
    viewer = CugGtk.show(outputs[0], title=name)
    wait_until(lambda: viewer._output._view is not None)
    view = viewer._output._view
    n_presented = 1

    def step():
        loss = training.step()
        if reads_loss:
            loss.item()

    def step_and_show():
        nonlocal n_presented
        step()
        viewer.update(outputs[n_presented % 2])
        n_presented += 1

    def settle():
        wait_until(lambda: view.get_n_shown() + view.get_n_dropped() == n_presented)

    ours = Side("cugraphics", step_and_show, settle, training.synchronize)
    alone = Side("no viewer", step, settle, training.synchronize)
    # The window opens, and takes the picture's size.
    ours.sample(STEPS if MEASURING else 1)
    settle()
    presented_before, shown_before = n_presented, view.get_n_shown()
    time_host([ours, alone], STEPS)
    settle()

    last = values[(n_presented - 1) % 2]
    if term < 0:
        # Only GTK's thread may read the range.
        highs = queue.SimpleQueue()
        GLib.idle_add(lambda: highs.put(view.get_range_high()))
        numpy.testing.assert_allclose(highs.get(timeout=60), numpy.abs(last).max(), rtol=1e-6)
    else:
        shown = CugGtk.texture_to_tensor(Cug.Context.get_default(), view.to_texture()).numpy()
        first = last.reshape(-1, *shape[-2:])[0]
        numpy.testing.assert_allclose(shown[: shape[-2], : shape[-1], 0], first * 255, atol=0.51)
    report(name, ours, alone, within=1.02)

    steps_per_frame = (n_presented - presented_before) / (view.get_n_shown() - shown_before)
    frames = Side("frames", step, samples=[each * steps_per_frame for each in ours.samples])
    steps = Side("between steps", step, samples=ours.samples)
    report(f"{name}, between frames shown", frames, steps, within=1.0)
    viewer.close()
    assert viewer.wait(60)
    view.close()


if MEASURING and importlib.util.find_spec("torch") is None:
    skip("a viewer beside a training step", "PyTorch is not installed")
else:
    trainer = Training() if MEASURING else NoTraining()
    for title, case in CASES.items():
        for form, reads in FORMS.items():
            if wants(name := f"training with {title} shown, {form}"):
                bench(name, trainer, *case, reads)
