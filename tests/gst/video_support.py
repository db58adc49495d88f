# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the video tests share: pipelines by hand, and the files that they encode."""

import contextlib
import tempfile
import unittest
from pathlib import Path

import gi
import numpy as np
import python_support

import cugraphics as cug

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import Gio, GLib, Gst

Gst.init(None)

PATIENCE = 30 * Gst.SECOND
CUDA = "video/x-raw(memory:CUDAMemory)"
H264 = "openh264enc gop-size=10 bitrate=2000000 ! h264parse"
HAS_STREAMS = Gst.version() >= (1, 24)
# As ours does by default, this gives each chroma sample to the pixels that it covers. With 8 bits,
# videoconvert takes short cuts that are off by up to 6.
TO_RGB = "videoconvert chroma-mode=none dither=none ! video/x-raw,format=RGBA64_LE"


def has(*elements):
    return all(Gst.ElementFactory.find(each) is not None for each in elements)


def needs_elements(*elements):
    return unittest.skipUnless(has(*elements), f"needs GStreamer's {' and '.join(elements)}")


def pattern(width, height, n_frames=1, more=""):
    """Pictures with many colours, each unlike the one before."""
    return (
        f"videotestsrc num-buffers={n_frames} pattern=smpte75 horizontal-speed=3 ! "
        f"video/x-raw,width={width},height={height},framerate=30/1{more}"
    )


@contextlib.contextmanager
def playing(description, context=None, **properties):
    """`properties` are those of the element that is named "io"."""
    pipeline = Gst.parse_launch(description)
    for name, value in properties.items():
        pipeline.get_by_name("io").set_property(name, value)
    if context is not None:
        cug.gst.share_context(pipeline, context)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        yield pipeline
    finally:
        pipeline.set_state(Gst.State.NULL)


def wait_for_end(pipeline):
    kinds = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(PATIENCE, kinds)
    assert message is not None, "the pipeline has stalled"
    assert message.type == Gst.MessageType.EOS, message.parse_error()


def pull_all(pipeline):
    sink = pipeline.get_by_name("sink")
    wait_for_end(pipeline)
    return list(iter(lambda: sink.emit("try-pull-sample", 0), None))


SINK = "appsink name=sink sync=false wait-on-eos=false"


def make_samples(description, context=None, **properties):
    with playing(f"{description} ! {SINK}", context, **properties) as pipeline:
        return pull_all(pipeline)


def pass_through(samples, description, context=None):
    with playing(f"appsrc name=source format=time ! {description} ! {SINK}", context) as pipeline:
        source = pipeline.get_by_name("source")
        for sample in samples:
            source.emit("push-sample", sample)
        source.emit("end-of-stream")
        return pull_all(pipeline)


def get_bytes(sample):
    buffer = sample.get_buffer()
    return buffer.extract_dup(0, buffer.get_size())


def get_field(sample, name):
    caps = sample.get_caps()
    return caps.get_structure(0).get_value(name)


def as_rgba(sample, dtype=np.uint8):
    """Of a sample with four channels in system memory, whose rows have no padding."""
    shape = get_field(sample, "height"), get_field(sample, "width"), 4
    return np.frombuffer(get_bytes(sample), dtype).reshape(shape)


def _to_bytes(sample):
    return np.rint(as_rgba(sample, np.uint16) / 257).astype(np.uint8)


def convert_by_gstreamer(sample):
    return _to_bytes(pass_through([sample], TO_RGB)[0])


def decode_by_gstreamer(path):
    description = f"filesrc name=io ! decodebin force-sw-decoders=true ! {TO_RGB}"
    return [_to_bytes(each)[..., :3] for each in make_samples(description, location=str(path))]


def pixels_of(frame):
    return frame.convert(dtype="uint8").numpy()


class VideoCase(python_support.Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.scratch = tempfile.TemporaryDirectory()
        cls.folder = Path(cls.scratch.name)

    @classmethod
    def tearDownClass(cls):
        cls.scratch.cleanup()
        super().tearDownClass()

    def encode(self, name, description):
        path = self.folder / name
        with playing(f"{description} ! filesink name=io", location=str(path)) as pipeline:
            wait_for_end(pipeline)
        return path

    def encode_jpeg(self, name, n_frames=30, muxer="matroskamux"):
        return self.encode(name, f"{pattern(64, 48, n_frames, ',format=I420')} ! jpegenc ! {muxer}")

    def assert_close(self, actual, expected, tolerance=3):
        self.assertEqual(actual.shape, expected.shape)
        self.assertLessEqual(np.abs(actual.astype(int) - expected).max(), tolerance)

    @contextlib.contextmanager
    def assert_io_error(self, code, *words):
        with self.assertRaises(GLib.Error) as caught:
            yield
        error = caught.exception
        self.assertTrue(error.matches(Gio.io_error_quark(), getattr(Gio.IOErrorEnum, code)), error)
        for word in words:
            self.assertIn(word, error.message)


main = python_support.main
