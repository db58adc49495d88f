# SPDX-License-Identifier: LGPL-2.1-or-later
"""A seek gives the picture and the time that reading in order gives."""

import contextlib
import itertools
import unittest

import video_support
from gi.repository import GObject, Gst
from video_support import H264, decode_by_gstreamer, has, needs_elements, pattern, pixels_of

import cugraphics as cug


@contextlib.contextmanager
def catching_pipelines():
    """Lists the pipelines that decode meanwhile, which a reader keeps to itself."""
    pipelines = []

    def note(element):
        while element.get_parent() is not None:
            element = element.get_parent()
        pipelines.append(element)
        return True

    hook = GObject.add_emission_hook(Gst.Element, "no-more-pads", note)
    try:
        yield pipelines
    finally:
        GObject.remove_emission_hook(Gst.Element, "no-more-pads", hook)


def refuse_seeking(pad, info):
    is_about_seeking = info.get_query().type == Gst.QueryType.SEEKING
    return Gst.PadProbeReturn.DROP if is_about_seeking else Gst.PadProbeReturn.OK


class Seeking(video_support.VideoCase):
    def check_seeking(self, path):
        expected = decode_by_gstreamer(path)
        reader = cug.gst.Reader(self.context, path)
        for seconds, index in ((0.5, 15), (0.95, 28), (0.1, 3), (1 / 30, 1), (0, 0), (0.7, 21)):
            reader.seek(seconds)
            frame = next(reader)
            self.assertAlmostEqual(frame.timestamp, index / 30, 2)
            self.assert_close(pixels_of(frame), expected[index])
        self.assertEqual(len(list(reader)), 8)
        reader.seek(1e300)
        self.assertIsNone(reader.read())
        reader.seek(0)
        self.assertEqual(len(list(reader)), 30)
        for seconds in (-1, float("nan")):
            with self.assert_fails("INVALID_ARGUMENT", "Cannot seek"):
                reader.seek(seconds)

    def test_in_matroska(self):
        self.check_seeking(self.encode_jpeg("seek.mkv"))

    @needs_elements("openh264enc")
    def test_between_key_frames(self):
        source = pattern(64, 64, 30, ",format=I420")
        self.check_seeking(self.encode("seek.mp4", f"{source} ! {H264} ! mp4mux"))

    @needs_elements("openh264enc", "mpegtsmux")
    def test_among_frames_without_a_duration(self):
        # GStreamer cannot seek in a much shorter one.
        source = pattern(64, 64, 240, ",format=I420")
        reader = cug.gst.Reader(self.context, self.encode("a.ts", f"{source} ! {H264} ! mpegtsmux"))
        times = [frame.timestamp for frame in reader]
        for index, delay in ((5, 0.01), (12, 0), (0, 0.03), (107, 0.02)):
            reader.seek(times[index] + delay)
            self.assertEqual([next(reader).timestamp for _ in range(3)], times[index : index + 3])

    def encode_with_key_frames(self, interval, muxer):
        encoder = f"openh264enc gop-size={interval} scene-change-detection=false bitrate=2000000"
        source = f"{pattern(64, 64, 480, ',format=I420')} ! {encoder} ! h264parse"
        return self.encode(muxer, f"{source} ! {muxer}")

    def check_frames(self, path, indices, delays=(0, 0.02)):
        with cug.gst.Reader(self.context, path) as reader:
            frames = [(frame.timestamp, pixels_of(frame)) for frame in reader]
            for index, delay in itertools.product(indices, delays):
                time, pixels = frames[index]
                reader.seek(time + delay)
                frame = next(reader)
                self.assertAlmostEqual(frame.timestamp, time, 6, path.name)
                self.assert_same(pixels_of(frame), pixels)
            reader.seek(2 * frames[-1][0] - frames[-2][0])
            self.assertIsNone(reader.read())

    @needs_elements("openh264enc", "mpegtsmux", "mpegpsmux")
    def test_rare_key_frames_and_no_index(self):
        for muxer in ("mpegtsmux", "mpegpsmux"):
            path = self.encode_with_key_frames(200, muxer)
            self.check_frames(path, (5, *range(130, 136), *range(190, 196), 200, 330, -1, 2))
            # In MPEG-PS the first two frames have one time, so the first has no picture to expect.
            with cug.gst.Reader(self.context, path) as reader:
                times = [frame.timestamp for frame in reader]
                for index in (5, 190, 200, 330, len(times) - 1, 0):
                    reader.seek(times[index])
                    self.assertEqual(next(reader).timestamp, times[index], muxer)
                reader.seek(times[-1] + 1)
                self.assertIsNone(reader.read())

    @needs_elements("openh264enc", "mpegtsmux", "mpegpsmux")
    def test_near_key_frames_and_the_end_with_no_index(self):
        for muxer in ("mpegtsmux", "mpegpsmux"):
            self.check_frames(self.encode_with_key_frames(10, muxer), (*range(195, 215), -1))

    @needs_elements("x264enc", "mpegtsmux", "mpegpsmux")
    @unittest.skipUnless(has("avdec_h264") or has("nvh264dec"), "needs a decoder of B-frames")
    def test_frames_that_need_the_next_key_frame(self):
        encoder = (
            "x264enc key-int-max=30 bframes=3 b-adapt=false option-string=open-gop=1:scenecut=0"
        )
        source = f"{pattern(192, 96, 250, ',format=I420')} ! {encoder} ! h264parse"
        for muxer in ("matroskamux", "mp4mux", "mpegtsmux", "mpegpsmux"):
            path = self.encode(muxer, f"{source} ! {muxer}")
            self.check_frames(path, (*range(-74, -67), *range(-14, -7)))

    def test_frames_shorter_than_a_millisecond(self):
        source = pattern(16, 16, 30).replace("framerate=30/1", "framerate=4000/1")
        path = self.encode("fast.mov", f"{source} ! jpegenc ! qtmux trak-timescale=4000")
        self.check_frames(path, range(30), delays=(0, 0.0001))

    @needs_elements("openh264enc", "mpegpsmux")
    def test_a_source_that_cannot_go_further_back_loses_no_frame(self):
        path = self.encode_with_key_frames(200, "mpegpsmux")
        with catching_pipelines() as pipelines:
            reader = self.enterContext(cug.gst.Reader(self.context, path))
            reader.read()

        # The demuxer lands on the key frame after this time.
        reader.seek(4)
        _, sink = pipelines[-1].iterate_sinks().next()
        sink.get_static_pad("sink").add_probe(Gst.PadProbeType.QUERY_UPSTREAM, refuse_seeking)
        self.assertEqual([round(frame.timestamp * 30) for frame in reader], [*range(200, 480)])

    @needs_elements("openh264enc")
    def test_never_gives_another_frame(self):
        source = f"{pattern(64, 64, 240, ',format=I420')} ! {H264}"
        path = self.encode("bare.h264", f"{source} ! video/x-h264,stream-format=byte-stream")
        # Without a container or a rate, some decoders leave the frames with no time.
        reader = cug.gst.Reader(self.context, path)
        self.assertEqual(len(list(reader)), 240)
        with contextlib.suppress(cug.NotSupportedError):
            reader.seek(4)
            self.assertAlmostEqual(next(reader).timestamp or 0, 4, 1)
        reader.seek(0)
        self.assertEqual(len(list(reader)), 240)


if __name__ == "__main__":
    video_support.main()
