# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reading files that the tests encode, against GStreamer's own decoding."""

import asyncio
import functools
import http.server
import os
import struct
import threading
import time
import unittest

import numpy as np
import python_support
import video_support
from gi.repository import GLib, Gst, GstVideo
from video_support import CUDA, H264, decode_by_gstreamer, has, needs_elements, pattern, pixels_of

import cugraphics as cug

LIVE = "videotestsrc is-live=true ! video/x-raw,format=NV12,width=32,height=24,framerate=100/1"
TURNS = {
    "rotate-0": lambda picture: picture,
    "rotate-90": lambda picture: np.rot90(picture, -1),
    "rotate-180": lambda picture: np.rot90(picture, 2),
    "rotate-270": np.rot90,
    "flip-rotate-0": np.fliplr,
    "flip-rotate-180": np.flipud,
}


class Files(video_support.VideoCase):
    def check_file(self, path, n_frames, tolerance=3):
        expected = decode_by_gstreamer(path)
        with cug.gst.Reader(self.context, path) as reader:
            self.assertEqual((reader.height, reader.width), expected[0].shape[:2])
            self.assertAlmostEqual(reader.fps, 30, 1)
            self.assertAlmostEqual(reader.duration, n_frames / 30, 2)
            frames = list(reader)
            self.assertIsNone(reader.read())
            self.assertEqual((reader.is_live(), reader.get_n_dropped()), (False, 0))
        self.assertEqual((len(frames), len(expected)), (n_frames, n_frames))
        for index, frame in enumerate(frames):
            self.assertAlmostEqual(frame.timestamp, index / 30, 2)
            self.assert_close(pixels_of(frame), expected[index], tolerance)
        return reader

    def test_motion_jpeg_of_odd_size(self):
        source = pattern(37, 23, 12, ",format=I420")
        self.check_file(self.encode("odd.mkv", f"{source} ! jpegenc ! matroskamux"), 12)

    @needs_elements("openh264enc")
    def test_h264_with_padded_macroblocks(self):
        source = pattern(202, 114, 12, ",format=I420")
        reader = self.check_file(self.encode("padded.mp4", f"{source} ! {H264} ! mp4mux"), 12)
        self.assertIn("h264", reader.get_decoder())
        self.assertEqual(reader.uses_nvdec(), has("nvh264dec"))

    @needs_elements("vp8enc")
    def test_vp8_of_odd_size(self):
        source = pattern(71, 51, 12, ",format=I420")
        self.check_file(self.encode("odd.webm", f"{source} ! vp8enc deadline=1 ! webmmux"), 12)

    def test_rgb_becomes_yuv_with_all_its_chroma(self):
        path = self.encode("rgb.mov", f"{pattern(36, 22, 3, ',format=RGB')} ! qtmux")
        self.assertIsNone(self.check_file(path, 3, tolerance=4).get_decoder())

    @needs_elements("audiotestsrc", "vorbisenc")
    def test_longer_sound_is_ignored(self):
        sound = "audiotestsrc num-buffers=60 ! vorbisenc ! mux."
        video = f"{pattern(64, 48, 6, ',format=I420')} ! jpegenc ! matroskamux name=mux"
        path = self.encode("sound.mkv", f"{sound} {video}")
        self.assertEqual(len(list(cug.gst.Reader(self.context, path))), 6)

    def test_a_slow_consumer_loses_no_frame(self):
        reader = cug.gst.Reader(self.context, self.encode_jpeg("slow.mkv"))
        time.sleep(0.2)
        self.assertEqual([round(each.timestamp * 30) for each in reader], list(range(30)))

    def test_a_name_stays_text(self):
        path = self.encode_jpeg("plain.mkv", 2)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        for name in ("a b ! fakesink #1 \"x\" 'y' %20?z=\\.mkv", "-ä\n", b"\xff.mkv", "http:x"):
            with self.subTest(name):
                os.link(path, name)
                self.assertEqual(len(list(cug.gst.Reader(self.context, name))), 2)

    def test_a_file_uri(self):
        uri = self.encode_jpeg("a #1.mkv", 2).as_uri()
        self.assertEqual(len(list(cug.gst.Reader(self.context, uri=uri))), 2)

    @needs_elements("souphttpsrc")
    def test_http(self):
        class Quiet(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *arguments):
                pass

        self.encode_jpeg("served.mkv", 5)
        handler = functools.partial(Quiet, directory=self.folder)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        address = f"http://127.0.0.1:{server.server_port}"
        with cug.gst.Reader(self.context, uri=f"{address}/served.mkv") as reader:
            self.assertEqual(len(list(reader)), 5)
        with self.assert_io_error("NOT_FOUND"):
            cug.gst.Reader(self.context, uri=f"{address}/other.mkv")

    def test_a_size_that_changes(self):
        sizes = [(64, 64), (96, 80)]
        encoder = f"{H264} ! video/x-h264,stream-format=byte-stream"
        encoder = encoder if has("openh264enc") else "jpegenc"
        parts = [
            self.encode("part", f"{pattern(*each, 4, ',format=I420')} ! {encoder}").read_bytes()
            for each in sizes
        ]
        path = self.folder / "joined"
        path.write_bytes(b"".join(parts))

        reader, widths = cug.gst.Reader(self.context, path), []
        reader.connect("notify::width", lambda reader, _: widths.append(reader.width))
        frames = list(reader)
        self.assertEqual(
            [(f.get_width(), f.get_height()) for f in frames], [sizes[0]] * 4 + [sizes[1]] * 4
        )
        self.assertEqual(widths, [96])
        self.assert_close(pixels_of(frames[-1]), decode_by_gstreamer(path)[-1])

    def test_a_phones_rotation_tag(self):
        plain, tagged = self.encode_jpeg("plain.mov", 2, "qtmux"), self.folder / "tagged.mov"
        # The last matrix of the file is that of its track.
        one, last = 1 << 16, 1 << 30
        head, _, tail = plain.read_bytes().rpartition(
            struct.pack(">9i", one, 0, 0, 0, one, 0, 0, 0, last)
        )
        tagged.write_bytes(
            head + struct.pack(">9i", 0, one, 0, -one, 0, 0, 48 * one, 0, last) + tail
        )
        reader = cug.gst.Reader(self.context, tagged)
        self.assertEqual((reader.width, reader.height), (48, 64))
        upright = list(reader)[1]
        self.assertAlmostEqual(upright.timestamp, 1 / 30, 2)
        self.assert_close(pixels_of(upright), np.rot90(decode_by_gstreamer(plain)[1], -1))


class Pipelines(video_support.VideoCase):
    def read_all(self, description):
        return list(cug.gst.Reader(self.context, pipeline=description))

    @needs_elements("taginject", "videoflip")
    def test_each_orientation_agrees_with_videoflip(self):
        for tag in [*TURNS, "flip-rotate-90", "flip-rotate-270"]:
            with self.subTest(tag):
                source = pattern(40, 24, 1, ",format=NV12")
                tags = Gst.TagList.new_from_string(f"taglist,image-orientation={tag}")
                direction = int(GstVideo.video_orientation_from_tag(tags)[1])
                turned = video_support.make_samples(
                    f"{source} ! videoflip video-direction={direction}"
                )[0]
                source += f" ! taginject tags=image-orientation={tag}"
                expected = cug.gst.frame_from_sample(self.context, turned)
                self.assert_same(pixels_of(self.read_all(source)[0]), pixels_of(expected))

    @needs_elements("taginject")
    def test_turning_chroma_that_is_not_square(self):
        for format, size in (("YUY2", (40, 24)), ("I420", (37, 23))):
            source = pattern(*size, 1, f",format={format}")
            plain = pixels_of(self.read_all(source)[0])
            for tag, turn in TURNS.items():
                with self.subTest(format=format, tag=tag):
                    frame = self.read_all(f"{source} ! taginject tags=image-orientation={tag}")[0]
                    self.assert_close(pixels_of(frame), turn(plain), 2)

    @needs_elements("taginject")
    def test_a_tag_turns_only_the_frames_of_its_stream(self):
        plain = f"{pattern(40, 24, 1, ',format=NV12')} ! identity"
        turned = f"{plain} ! taginject tags=image-orientation=rotate-90"
        parts = f"{plain} ! all.sink_0 {turned} ! all.sink_1 {plain} ! all.sink_2 concat name=all"
        reader = cug.gst.Reader(self.context, pipeline=parts)
        time.sleep(0.1)
        self.assertEqual([each.get_width() for each in reader], [40, 24, 40])

    def test_a_decodebin_of_ones_own(self):
        path = self.encode_jpeg("own.mkv", 3)
        reader = cug.gst.Reader(self.context, pipeline=f"filesrc location={path} ! decodebin")
        self.assertIn("jpeg", reader.get_decoder())
        self.assertEqual(len(list(reader)), 3)

    @needs_elements("cudaupload")
    def test_holding_every_frame_of_cuda_memory(self):
        source = pattern(64, 48, 40, ",format=NV12")
        frames = self.read_all(f"{source} ! cudaupload ! {CUDA}")
        self.assertEqual({each.get_pitches()[0] for each in frames}, {512})
        self.assert_same(
            np.stack(list(map(pixels_of, frames))),
            np.stack(list(map(pixels_of, self.read_all(source)))),
        )

    def test_a_live_source_gives_its_latest(self):
        with cug.gst.Reader(self.context, pipeline=LIVE, timeout=60) as reader:
            self.assertTrue(reader.is_live())
            self.assertIsNone(reader.duration)
            frames = [next(reader)]
            enough = reader.get_n_dropped() + 10
            while reader.get_n_dropped() < enough:
                time.sleep(0.1)
                frames.append(next(reader))
            n_made = round((frames[-1].timestamp - frames[0].timestamp) * 100) + 1
            self.assertGreater(n_made, len(frames))
            self.assertEqual(reader.width, 32)
            with self.assert_fails("NOT_SUPPORTED", "cannot seek"):
                reader.seek(0)

    def test_a_live_source_accounts_for_every_frame(self):
        reader = cug.gst.Reader(self.context, pipeline=LIVE.replace("true", "true num-buffers=20"))
        time.sleep(0.1)
        self.assertEqual(len(list(reader)) + reader.get_n_dropped(), 20)


class Asynchronous(video_support.VideoCase):
    def test_asyncio(self):
        async def read(path):
            return [
                round(frame.timestamp * 30) async for frame in cug.gst.Reader(self.context, path)
            ]

        async def read_two(path):
            return await asyncio.gather(read(path), read(path))

        self.assertEqual(asyncio.run(read_two(self.encode_jpeg("a.mkv"))), [list(range(30))] * 2)

    def test_a_main_loop(self):
        reader, results = cug.gst.Reader(self.context, self.encode_jpeg("b.mkv", 2)), []
        for _ in range(3):
            n_results = len(results)
            reader.read_async(None, lambda _, result: results.append(reader.read_finish(result)))
            with self.assert_fails("BUSY"):
                reader.read()
            while len(results) == n_results:
                GLib.MainContext.default().iteration(True)
        self.assertEqual([each and round(each.timestamp * 30) for each in results], [0, 1, None])


@unittest.skipUnless(has("nvh264dec", "openh264enc"), "needs NVDEC, and openh264enc")
class WithNvdec(video_support.VideoCase):
    @functools.cached_property
    def path(self):
        return self.encode("hd.mp4", f"{pattern(1280, 720, 20, ',format=I420')} ! {H264} ! mp4mux")

    def test_frames_stay_on_the_gpu(self):
        program = f"""
            import cugraphics as cug
            reader = cug.gst.Reader(cug.Context.get_default(), {str(self.path)!r})
            for frame in reader:
                frame.convert(size=(640, 640), fit="contain", dtype="float16", layout="nchw")
                assert frame.get_pitches()[0] == 1536 and "nv12" in repr(frame), frame
            print(reader.get_decoder())
        """
        run = python_support.run_python("-c", f"if True:{program}", CUG_DEBUG="trace")
        self.assertEqual((run.returncode, run.stdout), (0, "nvh264dec\n"), run.stderr[-2000:])
        self.assertIn("cuLaunchKernel", run.stderr)
        self.assertNotRegex(run.stderr, "cuMemcpy|cuMemHostAlloc")

    def test_what_nvdec_refuses_is_decoded_in_software(self):
        path = self.encode("tiny.mp4", f"{pattern(16, 16, 3, ',format=I420')} ! {H264} ! mp4mux")
        reader = cug.gst.Reader(self.context, path)
        self.assertFalse(reader.uses_nvdec())
        self.assertEqual(len(list(reader)), 3)

    @python_support.needs("torch")
    def test_into_pytorch_on_a_side_stream(self):
        import torch

        expected = decode_by_gstreamer(self.path)
        with torch.cuda.stream(torch.cuda.Stream()):
            out = torch.empty(20, 720, 1280, 3, dtype=torch.uint8, device="cuda")
            for index, frame in enumerate(cug.gst.Reader(self.context, self.path)):
                frame.convert(out=out[index])
            self.assert_close(out.cpu().numpy(), np.stack(expected))


if __name__ == "__main__":
    video_support.main()
