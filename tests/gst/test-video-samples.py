# SPDX-License-Identifier: LGPL-2.1-or-later
"""Samples to frames and tensors and back, in each kind of memory, against videoconvert."""

import itertools
import unittest
from ctypes import c_void_p

import numpy as np
import python_support
import video_support
from gi.repository import Gst, GstVideo
from video_support import (
    CUDA,
    as_rgba,
    convert_by_gstreamer,
    get_bytes,
    get_field,
    make_samples,
    needs_elements,
    pass_through,
    pattern,
    pixels_of,
)

import cugraphics as cug

YUV = ["NV12", "I420", "YV12", "P010_10LE", "P016_LE", "Y444", "YUY2"]
RGB = ["RGB", "BGR", "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB", "xBGR", "GBR", "GBRA"]
# GStreamer pads each row to four bytes.
SIZES = [(64, 48), (37, 23), (1, 1)]
COLORIMETRIES = {
    "bt601": "bt601",
    "bt709": "bt709",
    "bt2020": "bt2020",
    "1:4:0:0": "bt601-full",
    "1:3:0:0": "bt709-full",
    "1:6:0:0": "bt2020-full",
}


def make_sample(format, size=(64, 48), more=""):
    return make_samples(pattern(*size, more=f",format={format}{more}"))[0]


def make_nv12(data, offsets=None, strides=None, format="NV12"):
    buffer = Gst.Buffer.new_wrapped(bytes(data))
    if offsets is not None:
        GstVideo.buffer_add_video_meta_full(
            buffer, 0, GstVideo.VideoFormat.NV12, 6, 4, 2, [*offsets, 0, 0], [*strides, 0, 0]
        )
    caps = Gst.Caps.from_string(f"video/x-raw,format={format},width=6,height=4")
    return Gst.Sample.new(buffer, caps, None, None)


def planes_of(frame):
    return [frame.get_plane(i).numpy().tobytes() for i in range(frame.get_n_planes())]


class FromSystemMemory(video_support.VideoCase):
    def test_each_yuv_format_and_size(self):
        for format, size in itertools.product(YUV, SIZES):
            with self.subTest(format=format, size=size):
                sample = make_sample(format, size)
                frame = cug.gst.frame_from_sample(self.context, sample)
                self.assert_close(pixels_of(frame), convert_by_gstreamer(sample)[..., :3])

    def test_colorimetry(self):
        for colorimetry, name in COLORIMETRIES.items():
            with self.subTest(colorimetry):
                sample = make_sample("Y444", more=f",colorimetry={colorimetry}")
                frame = cug.gst.frame_from_sample(self.context, sample)
                self.assertIn(name.replace("-", "_"), repr(frame).split()[-1].replace("-", "_"))
                self.assert_close(pixels_of(frame), convert_by_gstreamer(sample)[..., :3])

    def test_each_rgb_order_gives_rgb(self):
        for format, size in itertools.product(RGB, SIZES):
            with self.subTest(format=format, size=size):
                sample = make_samples(
                    f"videotestsrc num-buffers=1 foreground-color=0x80e04010 ! "
                    f"video/x-raw,format={format},width={size[0]},height={size[1]}"
                )[0]
                expected = convert_by_gstreamer(sample)[..., : 4 if "A" in format else 3]
                self.assert_same(cug.gst.tensor_from_sample(self.context, sample).numpy(), expected)

    def test_grey_and_16_bits(self):
        grey = make_sample("GRAY8", (37, 23))
        rows = np.frombuffer(get_bytes(grey), np.uint8).reshape(23, 40)
        self.assert_same(cug.gst.tensor_from_sample(self.context, grey).numpy(), rows[:, :37])

        depth = make_sample("GRAY16_LE", (37, 23))
        rows = np.frombuffer(get_bytes(depth), np.uint16).reshape(23, 38)
        self.assert_same(cug.gst.tensor_from_sample(self.context, depth).numpy(), rows[:, :37])

        wide = make_sample("BGRA64_LE")
        expected = as_rgba(wide, np.uint16)[..., [2, 1, 0, 3]]
        self.assert_same(cug.gst.tensor_from_sample(self.context, wide).numpy(), expected)

    def test_yuv_as_a_tensor(self):
        sample = make_sample("NV12")
        tensor = cug.gst.tensor_from_buffer(self.context, sample.get_buffer(), sample.get_caps())
        self.assert_close(tensor.numpy(), convert_by_gstreamer(sample)[..., :3])

    def test_strides_and_offsets_of_the_meta(self):
        data = np.arange(200, dtype=np.uint8)
        frame = cug.gst.frame_from_sample(self.context, make_nv12(data, [101, 7], [9, 11]))
        self.assert_same(frame.get_plane(0).numpy(), data[101:137].reshape(4, 9)[:, :6])
        chroma = data[7:29].reshape(2, 11)[:, :6].reshape(2, 3, 2)
        self.assert_same(frame.get_plane(1).numpy(), chroma)

    def test_timestamp(self):
        sample = make_samples(pattern(8, 8, 4, ",format=NV12"))[3]
        self.assertAlmostEqual(cug.gst.frame_from_sample(self.context, sample).timestamp, 0.1)
        self.assertIsNone(cug.gst.frame_from_sample(self.context, make_nv12(bytes(48))).timestamp)

    def test_a_frame_is_read_only(self):
        frame = cug.gst.frame_from_sample(self.context, make_sample("NV12"))
        self.assertTrue(frame.get_plane(0).is_read_only())

    def test_bad_samples(self):
        jpeg = Gst.Sample.new(Gst.Buffer.new(), Gst.Caps.from_string("image/jpeg"), None, None)
        for sample, code, words in (
            (make_nv12(bytes(45)), "INVALID_ARGUMENT", "ends within plane 1"),
            (make_nv12(bytes(99), [0, 2**63], [8, 8]), "INVALID_ARGUMENT", "ends within plane 1"),
            (make_nv12(bytes(99), [0, 50], [5, 8]), "INVALID_ARGUMENT", "stride of 5"),
            (make_nv12(bytes(99), [24, 50], [-8, 8]), "INVALID_ARGUMENT", "stride of -8"),
            (make_nv12(bytes(99), [0, 50], [8, 8], "I420"), "INVALID_ARGUMENT", "meta says NV12"),
            (Gst.Sample.new(None, None, None, None), "INVALID_ARGUMENT", "lacks a buffer"),
            (jpeg, "INVALID_ARGUMENT", "image/jpeg"),
            (make_sample("UYVY"), "NOT_SUPPORTED", "videoconvert"),
            (make_sample("RGB16"), "NOT_SUPPORTED", "videoconvert"),
            (make_sample("GRAY16_BE"), "NOT_SUPPORTED", "videoconvert"),
        ):
            for take in (cug.gst.frame_from_sample, cug.gst.tensor_from_sample):
                with self.subTest(words), self.assert_fails(code, words):
                    take(self.context, sample)
        with self.assert_fails("NOT_SUPPORTED", "as a tensor"):
            cug.gst.frame_from_sample(self.context, make_sample("RGBA"))


class TheFakeDriver(unittest.TestCase):
    @unittest.skipUnless(python_support.IS_FAKE, "is about the fake driver")
    @unittest.skipUnless(Gst.Registry.get().find_plugin("nvcodec"), "needs the plugin nvcodec")
    def test_gstreamer_accepts_it(self):
        """Otherwise all tests of CUDA memory would be skipped."""
        self.assertTrue(video_support.has("cudaupload", "cudadownload"))


@needs_elements("cudaupload")
class FromCudaMemory(video_support.VideoCase):
    def upload(self, sample, context):
        return pass_through([sample], f"cudaupload ! {CUDA}", context)[0]

    def test_frames_equal_those_from_system_memory(self):
        for format, size in itertools.product(["NV12", "I420", "P010_10LE", "Y444"], SIZES[:2]):
            with self.subTest(format=format, size=size):
                sample = make_sample(format, size)
                expected = cug.gst.frame_from_sample(self.context, sample)
                frame = cug.gst.frame_from_sample(self.context, self.upload(sample, self.context))
                self.assertEqual(planes_of(frame), planes_of(expected))
                self.assertEqual(frame.get_pitches()[0], 512)

    def test_nothing_is_copied(self):
        sample = self.upload(make_sample("RGBA"), self.context)
        first, second = (cug.gst.tensor_from_sample(self.context, sample) for _ in range(2))
        self.assertEqual(first.get_address(), second.get_address())
        self.assertTrue(first.is_read_only())
        self.assert_same(first.numpy(), as_rgba(make_sample("RGBA")))

    def test_a_frame_outlives_its_pipeline_and_sample(self):
        frame = cug.gst.frame_from_sample(
            self.context, self.upload(make_sample("NV12"), self.context)
        )
        python_support.settle()
        self.assert_close(pixels_of(frame), convert_by_gstreamer(make_sample("NV12"))[..., :3])

    def test_another_context_names_the_cure(self):
        sample = self.upload(make_sample("NV12"), None)
        with self.assert_fails("WRONG_CONTEXT", "share_context()"):
            cug.gst.frame_from_sample(self.context, sample)

    def test_a_shared_context_outlives_its_close(self):
        context = cug.Context.new(self.context.get_device())
        pipeline = Gst.parse_launch(f"{pattern(64, 48)} ! cudaupload ! {CUDA} ! fakesink")
        cug.gst.share_context(pipeline, context)
        context.close()
        python_support.settle()
        pipeline.set_state(Gst.State.PLAYING)
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        video_support.wait_for_end(pipeline)
        with self.assert_fails("BUSY", "before you set its state"):
            cug.gst.share_context(pipeline, self.context)


@needs_elements("glupload")
class FromGLMemory(video_support.VideoCase):
    def take_each(self, format, size, take):
        """Gives what `take` makes of three pictures in GL memory, and in system memory."""
        source = pattern(*size, 3, f",format={format}")
        description = f"{source} ! glupload ! video/x-raw(memory:GLMemory),format={format}"
        return [
            [take(self.context, sample) for sample in make_samples(each)]
            for each in (description, source)
        ]

    def test_rgb(self):
        for format, size in (("RGBA", SIZES[0]), ("BGRA", SIZES[1]), ("RGB", SIZES[1])):
            with self.subTest(format):
                actual, expected = self.take_each(format, size, cug.gst.tensor_from_sample)
                self.assert_same(np.stack(actual), np.stack(expected))

    def test_yuv(self):
        for format, size in (("NV12", SIZES[1]), ("I420", SIZES[0])):
            with self.subTest(format):
                actual, expected = self.take_each(format, size, cug.gst.frame_from_sample)
                self.assertEqual(list(map(planes_of, actual)), list(map(planes_of, expected)))

    @unittest.skipUnless(python_support.IS_FAKE, "counts the fake driver's registrations")
    def test_registrations_end_with_the_textures(self):
        """GStreamer's GL context may go right after them, and leave no way to unregister."""
        registration = 16  # of FakeCudaKind
        source = pattern(8, 8, 1, ",format=RGBA")
        samples = make_samples(f"{source} ! glupload ! video/x-raw(memory:GLMemory)")
        stream = c_void_p(cug.Stream.get_default(self.context).get_handle())
        cug.gst.tensor_from_sample(self.context, samples[0])
        self.assertGreater(python_support.driver.fake_cuda_count_live(registration), 0)

        # The stream is busy for 20 ms when the texture goes.
        python_support.cu("cuLaunchHostFunc", stream, python_support.libc.usleep, c_void_p(20_000))
        samples.clear()
        self.assertEqual(python_support.driver.fake_cuda_count_live(registration), 0)

    def test_a_texture_may_outlast_the_programs_hold_on_its_context(self):
        """Python keeps its lock while it frees a sample, and needs it to free a context."""
        source = pattern(8, 8, 1, ",format=RGBA")
        samples = make_samples(f"{source} ! glupload ! video/x-raw(memory:GLMemory)")
        context = cug.Context.new(self.context.get_device())
        cug.gst.tensor_from_sample(context, samples[0])
        find_context = context.weak_ref()
        del context
        samples.clear()
        self.assertIsNone(find_context())

    def test_what_gl_has_drawn(self):
        drawn = "gltestsrc num-buffers=1 ! video/x-raw(memory:GLMemory),width=64,height=48"
        tensor = cug.gst.tensor_from_sample(self.context, make_samples(drawn)[0])
        expected = as_rgba(make_samples(f"{drawn} ! gldownload ! video/x-raw")[0])
        self.assert_same(tensor.numpy()[:30], expected[:30])
        self.assertGreater(len(np.unique(expected[:30].reshape(-1, 4), axis=0)), 5)


class Back(video_support.VideoCase):
    def setUp(self):
        self.picture = np.random.default_rng(1).integers(0, 256, (24, 38, 3), np.uint8)

    def make_frame(self, format, color_space="bt709_full"):
        frame = cug.Frame.new(self.context, format, color_space, 38, 24)
        cug.Tensor.from_object(self.picture).convert(out=frame)
        frame.set_timestamp(1.5)
        return frame

    def download(self, sample):
        return pass_through([sample], "cudadownload ! video/x-raw", self.context)[0]

    def test_frames_to_system_memory(self):
        for format, color_space in zip(
            ["nv12", "i420", "p010", "yuy2", "i444", "i444"], COLORIMETRIES.values(), strict=True
        ):
            with self.subTest(format):
                frame = self.make_frame(format, color_space)
                sample = cug.gst.frame_to_sample(frame, "system")
                self.assertEqual(sample.get_buffer().pts, 1.5 * Gst.SECOND)
                self.assert_close(pixels_of(frame), convert_by_gstreamer(sample)[..., :3])
                again = cug.gst.frame_from_sample(self.context, sample)
                self.assertEqual((repr(again), planes_of(again)), (repr(frame), planes_of(frame)))

    def test_any_array_to_rgba(self):
        floats = self.picture.transpose(2, 0, 1).astype(np.float32) / 255
        sample = cug.gst.tensor_to_sample(floats, "system", layout="chw", flip=True)
        self.assertEqual(get_field(sample, "format"), "RGBA")
        self.assert_same(as_rgba(sample)[..., :3], self.picture[::-1])

    @needs_elements("cudadownload")
    def test_frames_to_cuda_memory(self):
        for format, memory in itertools.product(
            ["nv12", "i420", "p010", "i444"], ["cuda", "lent_cuda"]
        ):
            with self.subTest(format=format, memory=memory):
                frame = self.make_frame(format)
                sample = cug.gst.frame_to_sample(frame, memory)
                self.assertIn("memory:CUDAMemory", sample.get_caps().to_string())
                again = cug.gst.frame_from_sample(self.context, self.download(sample))
                self.assertEqual(planes_of(again), planes_of(frame))

    @needs_elements("cudadownload")
    def test_a_copy_leaves_the_frame_free(self):
        frame = self.make_frame("nv12")
        expected = planes_of(frame)
        sample = cug.gst.frame_to_sample(frame, "cuda")
        cug.Tensor.from_object(255 - self.picture).convert(out=frame)
        again = cug.gst.frame_from_sample(self.context, self.download(sample))
        self.assertEqual(planes_of(again), expected)

    @needs_elements("cudadownload")
    def test_tensors_to_cuda_memory(self):
        for memory in ("cuda", "lent_cuda"):
            tensor = cug.Tensor.new(self.context, "uint8", self.picture.shape)
            tensor.write(self.picture)
            sample = self.download(cug.gst.tensor_to_sample(tensor, memory))
            again = cug.gst.tensor_from_sample(self.context, sample)
            self.assert_same(again.numpy()[..., :3], self.picture)

    @needs_elements("cudadownload")
    @unittest.skipUnless(video_support.HAS_STREAMS, "needs GStreamer 1.24")
    def test_lent_memory_is_the_frames_own(self):
        frame = self.make_frame("nv12")
        again = cug.gst.frame_from_sample(self.context, cug.gst.frame_to_sample(frame, "lent_cuda"))
        self.assertEqual(again.get_plane(1).get_address(), frame.get_plane(1).get_address())

    @needs_elements("cudadownload")
    @unittest.skipUnless(video_support.HAS_STREAMS, "needs GStreamer 1.24")
    def test_gstreamers_stream_waits_in_place_of_the_host(self):
        frame, stream = self.make_frame("nv12"), cug.Stream(self.context)
        tensor = cug.Tensor.from_object(self.picture)
        expected = planes_of(frame)
        for memory in ("cuda", "lent_cuda"):
            cug.gst.frame_to_sample(frame, memory, stream)
            cug.Tensor.from_object(255 - self.picture).convert(out=frame)
            python_support.settle()
            with python_support.Gate(self.context, stream) as gate:
                tensor.convert(out=frame, stream=stream)
                sample = cug.gst.frame_to_sample(frame, memory, stream)
                self.assertFalse(gate.is_open)
                gate.open_after(0.2)
                sample = self.download(sample)
            self.assertEqual(planes_of(cug.gst.frame_from_sample(self.context, sample)), expected)

    def test_what_cannot_be_a_sample(self):
        with self.assert_fails("INVALID_ARGUMENT", "16384"):
            cug.gst.tensor_to_sample(np.zeros((1, 16385), np.uint8), "system")
        with self.assert_fails("INVALID_ARGUMENT", "tiles"):
            cug.gst.tensor_to_sample(np.zeros((2, 4, 4, 3), np.uint8), "system")
        with self.assert_fails("INVALID_ARGUMENT", "lent_cuda"):
            cug.gst.tensor_to_sample(self.picture, "gl")
        with self.assert_fails("CLOSED"):
            frame = self.make_frame("nv12")
            frame.close()
            cug.gst.frame_to_sample(frame, "system")


if __name__ == "__main__":
    video_support.main()
