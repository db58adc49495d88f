# SPDX-License-Identifier: LGPL-2.1-or-later
"""Senders and receivers from Python. tests/share/ has the rules, in C."""

import asyncio
import math
import os
import signal
import threading

import numpy
import python_support
from gi.repository import Gio, GLib
from python_support import Cug, GLCase, needs

python_support.use_private_runtime_dir()
PATIENCE = 60
PICTURE = numpy.random.default_rng(1).integers(0, 256, (5, 8, 4), "uint8")


class Sharing(GLCase):
    def setUp(self):
        self.sender = self.closing(Cug.Sender(self.context, "camera"))
        self.receiver = self.closing(Cug.Receiver(self.context, "camera"))

    def receive(self):
        with self.receiver.receive(PATIENCE) as tensor:
            return tensor.numpy()

    def test_any_array(self):
        for array in (PICTURE, PICTURE.T[::-1], numpy.arange(3.0), numpy.zeros((0, 4), "int64")):
            self.sender.present(array)
            self.assert_same(self.receive(), array)
        self.assertEqual(Cug.Receiver.list(), ["camera"])
        self.assertEqual(self.receiver.props.frame_number, 4)
        self.assertEqual(repr(self.sender), "<CuGraphics.Sender 'camera' 4 presented>")
        self.assertRegex(repr(self.receiver), "'camera' route (device|host)")

    def test_every_source_takes_a_conversion(self):
        image = self.closing(Cug.GLImage.new_allocated(self.context, self.gl, 8, 5))
        array = Cug.Array.new_2d(self.context, "uint8", 4, 8, 5)
        image.write(PICTURE)
        array.write(PICTURE)
        expected = (PICTURE.transpose(2, 0, 1)[:3] / 255).astype("float32")
        for source in (PICTURE, image, array):
            with self.subTest(source):
                self.sender.present(source)
                self.assert_same(self.receive(), PICTURE)
                self.sender.present(source, dtype="float32", layout="chw", channels=3)
                numpy.testing.assert_allclose(self.receive(), expected, rtol=1e-6)

    def test_lending(self):
        self.sender.lend_tensor("uint8", PICTURE.shape).write(PICTURE)
        self.sender.present_lent()
        self.assert_same(self.receive(), PICTURE)

    def test_timeout(self):
        for timeout in (0, 0.01):
            with self.assertRaisesRegex(TimeoutError, "camera") as caught:
                self.receiver.receive(timeout=timeout)
            self.assertTrue(
                caught.exception.matches(Gio.io_error_quark(), Gio.IOErrorEnum.TIMED_OUT)
            )
        for timeout in (-1, math.nan):
            with self.assert_fails("INVALID_ARGUMENT"):
                self.receiver.receive(timeout)
        self.sender.present(PICTURE)
        self.assert_same(self.receiver.receive(math.inf).numpy(), PICTURE)

    def test_name_in_use(self):
        with self.assertRaises(GLib.Error) as caught:
            Cug.Sender(self.context, "camera")
        self.assertEqual(caught.exception.code, Gio.IOErrorEnum.ADDRESS_IN_USE)

    def test_ctrl_c(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            self.receiver.receive()
        timer.join()
        self.sender.present(PICTURE)
        self.assert_same(self.receive(), PICTURE)

    def test_await(self):
        async def receive():
            with self.assertRaises(TimeoutError):
                await asyncio.wait_for(self.receiver.receive_async(), 0.01)
            asyncio.get_running_loop().call_soon(self.sender.present, PICTURE)
            return await self.receiver.receive_async()

        self.assert_same(asyncio.run(receive()).numpy(), PICTURE)

    def test_late_cancellation_loses_no_frame(self):
        async def cancel_late():
            task = asyncio.ensure_future(call := self.receiver.receive_async())
            await asyncio.sleep(0)
            self.sender.present(PICTURE)
            call._future.result(PATIENCE)
            task.cancel()
            with self.assertRaises(asyncio.CancelledError):
                await task

        asyncio.run(cancel_late())
        self.assert_same(self.receiver.receive(0).numpy(), PICTURE)

    def test_script_that_sends_and_ends(self):
        with Cug.Receiver(self.context, "script") as receiver:
            self.assert_silent("""
                import numpy, time
                context = Cug.Context.get_default()
                waiting = Cug.Receiver(context, "nobody").receive_async()
                sender = Cug.Sender(context, "script")
                while not sender.get_n_receivers():
                    time.sleep(0.01)
                sender.present(numpy.arange(3))
            """)
            self.assert_same(receiver.receive(PATIENCE).numpy(), numpy.arange(3))

    def test_long_runtime_folder(self):
        folder = os.path.join(GLib.get_user_runtime_dir(), "long " * 40)
        self.assert_silent(
            """
            context = Cug.Context.get_default()
            sender = Cug.Sender(context, "camera")
            sender.present(b"frame")
            assert Cug.Receiver(context, "camera").receive(60).read() == b"frame"
            """,
            XDG_RUNTIME_DIR=folder,
        )

    def test_buffer_by_descriptor(self):
        buffer = Cug.Buffer.new_shareable(self.context, 4)
        buffer.write(b"data")
        self.context.synchronize()
        fd = buffer.export_fd()
        self.addCleanup(os.close, fd)
        self.assertEqual(Cug.Buffer.new_for_fd(self.context, fd, 4, "read").read(), b"data")

    @needs("torch")
    def test_torch_on_side_streams(self):
        import torch

        with torch.cuda.stream(torch.cuda.Stream()):
            for number in range(1, 20):
                torch.from_dlpack(self.sender.lend_tensor("int32", 1 << 22)).fill_(number)
                self.sender.present_lent()
                frame = torch.from_dlpack(self.receiver.receive(PATIENCE))
                self.sender.present(-frame)
                self.assertTrue((self.receive() == -number).all())
                self.assertEqual(frame.unique().tolist(), [number])


if __name__ == "__main__":
    python_support.main()
