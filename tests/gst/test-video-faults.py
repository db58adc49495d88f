# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each way in which a video fails gives a clear error, and each wait can be ended."""

import asyncio
import contextlib
import os
import signal
import socket
import struct
import threading
import time

import numpy as np
import python_support
import video_support
from gi.repository import Gio, GLib
from video_support import needs_elements, pattern

import cugraphics as cug

RAW = "video/x-raw,format=NV12,width=8,height=8,framerate=30/1"
SILENT = f"appsrc is-live=true format=time caps={RAW}"
# A sink that plays in real time, and so takes its second frame after 1000 seconds.
STUCK = {"pipeline": "fakesink sync=true", "fps": 0.001}
PICTURE = np.zeros((64, 160, 3), np.uint8)


def soon(action):
    timer = threading.Timer(0.1, action)
    timer.start()
    return timer


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


class Reading(video_support.VideoCase):
    def open(self, path=None, **keywords):
        return cug.gst.Reader(self.context, path, **keywords)

    def test_paths_that_are_no_files(self):
        os.mkfifo(self.folder / "pipe")
        for path, code, words in (
            (self.folder / "absent.mp4", "NOT_FOUND", "absent.mp4"),
            ("videotestsrc ! videoconvert", "NOT_FOUND", "videotestsrc"),
            ("file:///absent", "NOT_FOUND", "as a URI"),
            ("", "NOT_FOUND", "Cannot open"),
            (self.folder, "NOT_REGULAR_FILE", "no regular file"),
            (self.folder / "pipe", "NOT_REGULAR_FILE", "fdsrc"),
        ):
            with self.subTest(path), self.assert_io_error(code, words):
                self.open(path)

    def test_wrong_arguments(self):
        for keywords, words in (
            ({}, "just one"),
            ({"path": "a", "uri": "b"}, "just one"),
            ({"uri": "clip.mp4"}, "no URI"),
            ({"pipeline": ""}, "Cannot make"),
            ({"pipeline": "videotestsrc ! fakesink"}, "raw video"),
            ({"pipeline": "videotestsrc ! jpegenc"}, "raw video"),
            ({"pipeline": "videotestsrc colour=3"}, "colour"),
            ({"pipeline": "videotestsrc", "timeout": -1}, "time-out"),
        ):
            with self.subTest(keywords), self.assert_fails("INVALID_ARGUMENT", words):
                self.open(**keywords)

    def test_a_path_in_place_of_the_context(self):
        for cls in (cug.gst.Reader, cug.gst.Writer):
            with self.subTest(cls), self.assert_fails("INVALID_ARGUMENT", "A str is no context"):
                cls("clip.mp4")

    def test_files_without_video(self):
        path = self.folder / "other.mp4"
        header = struct.pack(
            "<4sI8sIHHIIHH4sI", b"RIFF", 136, b"WAVEfmt ", 16, 1, 1, 8000, 8000, 1, 8, b"data", 100
        )
        contents = [b"", b"Dear reader,\n" * 50, bytes(5000)]
        for content in contents + [header + bytes(100)] * video_support.has("wavparse"):
            path.write_bytes(content)
            with self.subTest(content[:8]), self.assertRaises(cug.gst.NoVideoError):
                self.open(path)

    def test_missing_plugins_by_name(self):
        unknown = self.encode_jpeg("unknown.mov", 2, "qtmux")
        unknown.write_bytes(unknown.read_bytes().replace(b"jpeg", b"apcn"))
        cases = [
            ({"pipeline": "nosuchsrc ! nosuchdec"}, "nosuchsrc"),
            ({"uri": "nosuch://x"}, "NOSUCH"),
        ]
        cases += [({"path": unknown}, "(?i)ProRes")] * (not video_support.has("avdec_prores"))
        for keywords, name in cases:
            with self.subTest(name), self.assertRaisesRegex(cug.gst.MissingPluginError, name):
                self.open(**keywords)

    def read_until(self, error, reader):
        frames = []
        with self.assertRaises(error):
            frames.extend(reader)
        self.assertEqual([round(each.timestamp * 30) for each in frames], list(range(len(frames))))
        with self.assertRaises(error):
            reader.read()
        return len(frames)

    def test_a_truncated_file_gives_its_frames_first(self):
        muxers = ["matroskamux", "qtmux faststart=true", "qtmux fragment-duration=200"]
        for muxer in muxers + ["avimux"] * video_support.has("avimux"):
            with self.subTest(muxer):
                path = self.encode_jpeg("cut", 30, muxer)
                self.assertEqual(len(list(self.open(path))), 30)
                os.truncate(path, path.stat().st_size // 2)
                self.assertIn(
                    self.read_until(cug.gst.TruncatedError, self.open(path)), range(10, 17)
                )

    def test_a_file_whose_index_is_cut_off(self):
        path = self.encode_jpeg("cut.mov", 30, "qtmux")
        os.truncate(path, path.stat().st_size // 2)
        with self.assertRaisesRegex(cug.gst.TruncatedError, "cut.mov"):
            self.open(path)

    def test_files_that_only_look_truncated(self):
        stream = self.encode_jpeg("open-ended.mkv", 5, "matroskamux streamable=true")
        trailer = self.encode_jpeg("trailer.mov", 5, "qtmux")
        trailer.write_bytes(trailer.read_bytes() + b"\x00\x70\x00\x00SEFH" + bytes(40))
        self.assertEqual([len(list(self.open(each))) for each in (stream, trailer)], [5, 5])

    def test_an_element_fails_in_mid_stream(self):
        source = f"{pattern(8, 8, 30, ',format=NV12')} ! identity error-after=11 ! queue"
        self.assertEqual(self.read_until(cug.gst.PipelineError, self.open(pipeline=source)), 10)

    @needs_elements("udpsrc")
    def test_a_stream_that_dies_and_comes_back(self):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", 0))
                address = probe.getsockname()
            source = f"udpsrc address=127.0.0.1 port={address[1]} caps={RAW}"
            reader = self.open(pipeline=source, timeout=0.1)
            with self.assert_io_error("TIMED_OUT", "0.1 seconds"):
                reader.read()
            sender.sendto(bytes([77]) * 96, address)
            frame = None
            while frame is None:
                with contextlib.suppress(GLib.Error):
                    frame = reader.read()
            self.assertTrue((frame.get_plane(0).numpy() == 77).all())

    @needs_elements("souphttpsrc")
    def test_a_server_that_never_answers(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            uri = f"http://127.0.0.1:{server.getsockname()[1]}/clip.mp4"
            with self.assert_io_error("TIMED_OUT"):
                self.open(uri=uri, timeout=0.2)
            with self.assertRaises(KeyboardInterrupt):
                soon(press_ctrl_c)
                self.open(uri=uri, timeout=0)

    def test_each_way_to_end_a_read(self):
        reader, cancellable = self.open(pipeline=SILENT, timeout=0), Gio.Cancellable()
        soon(cancellable.cancel)
        with self.assert_io_error("CANCELLED"):
            reader.read(cancellable)
        with self.assertRaises(KeyboardInterrupt):
            soon(press_ctrl_c)
            next(reader)
        soon(reader.close)
        with self.assert_fails("CLOSED"):
            reader.read()

    def test_asyncio_times_out_and_tries_again(self):
        async def try_often(reader):
            for _ in range(20):
                with self.assertRaises(TimeoutError):
                    await asyncio.wait_for(reader.read_async(), 0.002)
            soon(reader.close)
            with self.assert_fails("CLOSED"):
                await reader.read_async()
            with self.assert_io_error("TIMED_OUT"):
                await self.open(pipeline=SILENT, timeout=0.05).read_async()

        asyncio.run(try_often(self.open(pipeline=SILENT, timeout=0)))

    def test_asyncio_cancels_a_read_whose_frame_is_ready(self):
        async def cancel_late(reader):
            task = asyncio.ensure_future(reader.read_async())
            await asyncio.sleep(0)
            time.sleep(0.1)
            task.cancel()
            with self.assertRaises(asyncio.CancelledError):
                await task
            return [round(frame.timestamp * 30) async for frame in reader]

        self.assertEqual(asyncio.run(cancel_late(self.open(pipeline=pattern(8, 8, 3)))), [0, 1, 2])

    def test_a_later_read_takes_the_place_of_an_unfinished_one(self):
        async def overlap(reader):
            first = reader.read_async()
            while True:
                second = reader.read_async()
                with contextlib.suppress(cug.BusyError):
                    frame = await second
                    break
            for _ in range(2):
                with self.assertRaisesRegex(cug.BusyError, "taken this read's place"):
                    await first
            return [round(each.timestamp * 30) for each in (frame, *reader)]

        self.assertEqual(asyncio.run(overlap(self.open(pipeline=pattern(8, 8, 3)))), [0, 1, 2])

    def test_a_cancelled_spawn_frees_the_reader(self):
        reader = self.open(pipeline=SILENT, timeout=0)
        steps = []

        async def read():
            try:
                steps.append("began")
                await reader.read_async()
            finally:
                steps.append("ended")

        outcome = cug.spawn(read())
        while "ended" not in steps:
            GLib.MainContext.default().iteration(True)
            if steps:
                outcome.cancel()
        with self.assertRaises(TimeoutError):
            asyncio.run(asyncio.wait_for(reader.read_async(), 0.01))

    def test_exit_and_fork_with_a_reader_alive(self):
        output = self.assert_silent(
            """
            import os, sys, warnings
            import cugraphics as cug
            warnings.simplefilter("ignore", DeprecationWarning)
            reader = cug.gst.Reader(cug.Context.get_default(), pipeline="videotestsrc")
            frame = next(reader)
            if os.fork() == 0:
                try:
                    next(reader)
                except cug.ForkedError:
                    print("forked")
                del reader
                sys.exit()
            os.wait()
            print(next(reader).get_width())
            """,
            FAKE_CUDA_LEAKS="0",
        )
        self.assertEqual(output, "forked\n320\n")


class Writing(video_support.VideoCase):
    def test_wrong_arguments(self):
        path = self.folder / "a.mp4"
        for keywords, words in (
            ({}, "either"),
            ({"path": path, "pipeline": "fakesink"}, "either"),
            ({"path": self.folder / "a.gif"}, ".webm"),
            ({"path": "x264enc ! fakesink"}, "no kind of video"),
            ({"path": path, "fps": 0}, "frames a second"),
            ({"path": path, "fps": float("nan")}, "frames a second"),
            ({"pipeline": "videotestsrc ! fakesink"}, "must start with"),
        ):
            with self.subTest(keywords), self.assert_fails("INVALID_ARGUMENT", words):
                cug.gst.Writer(self.context, **keywords)

    def test_a_missing_folder_or_plugin(self):
        with self.assert_io_error("NOT_FOUND", "absent"):
            cug.gst.Writer(self.context, self.folder / "absent" / "a.mp4")
        (self.folder / "folder.mp4").mkdir()
        with self.assert_io_error("IS_DIRECTORY"):
            cug.gst.Writer(self.context, self.folder / "folder.mp4")
        os.mkfifo(self.folder / "pipe.mp4")
        with self.assertRaisesRegex(GLib.Error, "pipe.mp4"):
            cug.gst.Writer(self.context, self.folder / "pipe.mp4")
        with self.assertRaisesRegex(cug.gst.MissingPluginError, "nosuchenc"):
            cug.gst.Writer(self.context, pipeline="nosuchenc ! fakesink")

    def test_a_full_disk(self):
        noise = np.random.default_rng(0).integers(0, 256, PICTURE.shape, np.uint8)
        for name, n_frames in (("full.mp4", 1), ("full.mkv", 1), ("long.mkv", 300)):
            (self.folder / name).symlink_to("/dev/full")
            with (
                self.subTest(name),
                self.assert_io_error("NO_SPACE"),
                cug.gst.Writer(self.context, self.folder / name) as writer,
            ):
                for index in range(n_frames):
                    writer.present(np.roll(noise, index * 1000))

    def test_a_pipeline_without_a_sink(self):
        with (
            self.assertRaisesRegex(cug.gst.PipelineError, "not-linked"),
            cug.gst.Writer(self.context, pipeline="identity") as writer,
        ):
            writer.present(PICTURE)

    def fill(self, writer):
        for _ in range(10):
            writer.present(PICTURE)

    def test_each_way_to_end_a_wait(self):
        cancellable = Gio.Cancellable()
        writer = cug.gst.Writer(self.context, **STUCK, timeout=1.5, cancellable=cancellable)
        self.addCleanup(python_support.settle)
        with self.assertRaises(KeyboardInterrupt):
            soon(press_ctrl_c)
            self.fill(writer)
        soon(cancellable.cancel)
        with self.assert_io_error("CANCELLED"):
            self.fill(writer)
        with self.assertRaises(KeyboardInterrupt):
            soon(press_ctrl_c)
            writer.close()
        with self.assert_io_error("TIMED_OUT"):
            writer.close()


if __name__ == "__main__":
    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    video_support.main()
