# SPDX-License-Identifier: LGPL-2.1-or-later
"""The overrides as a whole, streams, owners and `await`."""

import asyncio
import threading
import time
import unittest
import weakref

import numpy
from python_support import Case, Cug, ForeignMemory, ForeignStream, Gate, GLib, main, settle

from gi.repository import Gio, GObject  # isort: skip


class Owner:
    pass


class Overrides(Case):
    def test_loaded(self):
        self.assertEqual(Cug.Tensor.__module__, "gi.overrides.CuGraphics")
        self.assertIs(type(Cug.Stream.new(self.context).get_context()), Cug.Context)

    def test_everything_that_closes_has_with(self):
        classes = [getattr(Cug, name) for name in dir(Cug) if name[0].isupper()]
        closable = [
            each
            for each in classes
            if isinstance(each, type)
            and issubclass(each, GObject.Object)
            and hasattr(each, "close")
        ]
        self.assertGreater(len(closable), 15)
        for each in closable:
            self.assertTrue(hasattr(each, "__enter__") and hasattr(each, "__exit__"), each)

    def test_with(self):
        with Cug.Context.new_primary(self.context.get_device()) as context:
            with Cug.Buffer.new(context, 16) as buffer:
                self.assertFalse(buffer.is_closed())
            self.assertTrue(buffer.is_closed())
            stream = Cug.Stream.new(context)
        with self.assert_fails("CLOSED"):
            stream.synchronize()

    def test_reprs(self):
        tensor = Cug.Tensor.new(self.context, "float32", (2, 3))
        self.assertEqual(repr(tensor), "<CuGraphics.Tensor float32 (2, 3)>")
        self.assertEqual(
            repr(Cug.Buffer.new_pinned(self.context, 8)), "<CuGraphics.Buffer 8 bytes pinned>"
        )
        self.assertEqual(
            repr(Cug.Conversion(layout="chw", flip=True)),
            "<CuGraphics.Conversion layout=chw flip=True>",
        )
        self.assertIn(self.context.get_device().get_name(), repr(self.context))
        tensor.close()
        self.assertEqual(repr(tensor), "<CuGraphics.Tensor closed>")

    def test_never_constructed(self):
        for name in ("Context", "Stream", "Buffer", "Tensor", "Kernel", "GLImage", "Mapping"):
            self.assertEqual(repr(GObject.new(getattr(Cug, name))), f"<CuGraphics.{name} closed>")
        for call in (
            lambda: GObject.new(Cug.Buffer).write(b"x"),
            lambda: GObject.new(Cug.Buffer).fill(0, stream=2),
            lambda: Cug.Buffer.new(GObject.new(Cug.Context), 4),
            lambda: Cug.Buffer.new(GObject.Object.__new__(Cug.Context), 4),
            lambda: GObject.new(Cug.MemoryPool).allocate(4),
            lambda: GObject.new(Cug.Tensor).numpy(),
            lambda: GObject.new(Cug.Tensor).__dlpack__(),
            lambda: memoryview(GObject.new(Cug.Tensor)),
            lambda: GObject.new(Cug.Kernel).launch(1, 1),
            lambda: GObject.new(Cug.Kernel).launch(1, 1, numpy.zeros(1)),
            lambda: GObject.new(Cug.GLImage).write(numpy.zeros((1, 1))),
        ):
            with self.assert_fails("CLOSED"):
                call()

    def test_sizes(self):
        pool = Cug.MemoryPool.new(self.context)
        self.assertEqual(pool.allocate(numpy.uint16(48)).size, 48)
        self.assertEqual(Cug.Buffer.new(size=numpy.int64(12), context=self.context).size, 12)
        self.assertEqual(Cug.Tensor.new(self.context, "int8", numpy.array([2, 5])).shape, (2, 5))
        for size in (-1, 2**64):
            with self.assert_fails("INVALID_ARGUMENT"):
                pool.allocate(size)
        for arguments, keywords in (
            ((), {}),
            ((1.5,), {}),
            ((1, None, 2), {}),
            ((1,), {"size": 1}),
        ):
            with self.assertRaises(TypeError):
                pool.allocate(*arguments, **keywords)

    def test_results_have_no_success_flag(self):
        free, total = self.context.get_memory_info()
        self.assertTrue(0 < free <= total)
        self.assertGreaterEqual(Cug.get_driver_version(), (12, 0))
        self.assertGreaterEqual(Cug.get_compiler_version(), (12, 0))
        least, greatest = Cug.Stream.get_priority_range(self.context)
        self.assertLessEqual(greatest, least)
        self.assertEqual(len(Cug.Texture.get_alignment(self.context)), 2)

    def test_buffer_outlives_its_wrapper(self):
        holder = Gio.ListStore()
        holder.append(Cug.Buffer.new(self.context, 4))
        holder[0].fill(1)
        self.assertEqual(holder[0].read(), b"\1" * 4)

        seen = []

        class Cycle:
            def __del__(self):
                seen.append(self.buffer.size)

        buffer = Cug.Buffer.new(self.context, 4)
        cycle = Cycle()
        cycle.buffer, cycle.itself = buffer, cycle
        del buffer, cycle
        settle()
        self.assertEqual(seen, [4])

    def test_pool_statistics(self):
        with Cug.MemoryPool.new(self.context) as pool:
            buffer = pool.allocate(4096)
            self.assertGreaterEqual(pool.get_statistics().used_bytes, 4096)
            buffer.close()
            pool.trim()
            self.assertEqual(pool.get_statistics().used_bytes, 0)


class Streams(Case):
    def test_protocol_out(self):
        stream = Cug.Stream.new(self.context)
        self.assertEqual(stream.__cuda_stream__(), (0, stream.get_handle()))

    def test_protocol_in(self):
        foreign = self.closing(ForeignStream(self.context))
        buffer = Cug.Buffer.new(self.context, 4)
        wrapper = Cug.Stream.from_object(foreign)
        self.assertEqual(wrapper.get_handle(), foreign.handle.value)
        for value, stream in enumerate((foreign, foreign.handle.value), 1):
            with Gate(self.context, wrapper):
                buffer.fill(value, stream=stream)
                self.assertIs(wrapper.query(), False)
            self.assertEqual(buffer.read(), bytes([value] * 4))

    def test_no_stream(self):
        for stream in ("default", 1.0, True, numpy.zeros(2)):
            with self.assert_fails("INVALID_ARGUMENT", "no stream"):
                Cug.Buffer.new(self.context, 4).fill(0, stream=stream)

    def test_waits_release_the_gil(self):
        stream = Cug.Stream.new(self.context)
        tensor = Cug.Tensor.new(self.context, "uint8", 4)
        pinned = Cug.Buffer.new_pinned(self.context, 4)
        for wait in (stream.synchronize, tensor.read, tensor.numpy, lambda: memoryview(pinned)):
            with Gate(self.context, stream) as gate:
                tensor.to_buffer().fill(1, stream)
                pinned.copy_from(tensor, stream)
                gate.open_after(0.02)
                wait()
                self.assertTrue(gate.is_open)


class Owners(Case):
    def check_holds(self, wrap):
        owner = Owner()
        alive = weakref.ref(owner)
        wrapper = wrap(owner)
        del owner
        settle()
        self.assertIsNotNone(alive())
        wrapper.close()
        settle()
        self.assertIsNone(alive())

    def test_context(self):
        with Cug.Context.new(self.context.get_device()) as private:
            self.check_holds(lambda owner: Cug.Context.new_wrapped(private.get_handle(), owner))

    def test_stream(self):
        handle = self.closing(ForeignStream(self.context)).handle.value
        self.check_holds(lambda owner: Cug.Stream.new_wrapped(self.context, handle, owner))

    def test_buffer(self):
        address = self.closing(ForeignMemory(self.context, b"abcd")).address
        self.check_holds(
            lambda owner: Cug.Buffer.new_wrapped(self.context, address, 4, owner=owner)
        )
        self.assertEqual(Cug.Buffer.new_wrapped(self.context, address, 4).read(), b"abcd")

    def test_failure_lets_go(self):
        owner = Owner()
        alive = weakref.ref(owner)
        with self.assert_fails("INVALID_ARGUMENT"):
            Cug.Buffer.new_wrapped(self.context, 0, 4, owner)
        del owner
        settle()
        self.assertIsNone(alive())


class Awaiting(Case):
    def setUp(self):
        self.stream = Cug.Stream.new(self.context)

    async def round_trip(self):
        buffer = Cug.Buffer.new(self.context, 4)
        thread = threading.get_ident()
        await buffer.write_async(numpy.arange(4, dtype="uint8"), stream=self.stream)
        event = Cug.Event.new(self.context)
        event.record(self.stream)
        await event.synchronize_async()
        await self.stream.synchronize_async()
        self.assertEqual(threading.get_ident(), thread)
        with self.assert_fails("INVALID_ARGUMENT"):
            await buffer.read_async(offset=5)
        return await buffer.read_async(1, 2)

    def test_asyncio(self):
        self.assertEqual(asyncio.run(self.round_trip()), b"\1\2")

    def test_asyncio_goes_on_meanwhile(self):
        async def wait(gate):
            asyncio.get_running_loop().call_later(0.02, gate.open)
            await asyncio.gather(*(self.stream.synchronize_async() for _ in range(50)))
            return gate.is_open

        with Gate(self.context, self.stream) as gate:
            self.assertTrue(asyncio.run(wait(gate)))

    def test_starts_when_called(self):
        buffer = Cug.Buffer.new(self.context, 1)
        buffer.fill(1)
        before = buffer.read_async()
        buffer.fill(2)
        self.assertEqual(asyncio.run(before), b"\1")

    def test_timeout(self):
        with Gate(self.context, self.stream) as gate:
            with self.assertRaises(TimeoutError):
                asyncio.run(asyncio.wait_for(self.stream.synchronize_async(), 0.02))
            self.assertFalse(gate.is_open)

    def test_cancellable(self):
        cancellable = Gio.Cancellable()
        with Gate(self.context, self.stream), self.assertRaises(GLib.Error) as caught:
            waiting = self.stream.synchronize_async(cancellable)
            cancellable.cancel()
            asyncio.run(waiting)
        self.assertTrue(caught.exception.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED))

    def run_in_glib(self, coroutine):
        loop = GLib.MainLoop()
        outcome = Cug.spawn(coroutine)
        outcome.add_done_callback(lambda _: loop.quit())
        loop.run()
        return outcome.result()

    def test_glib_loop(self):
        self.assertEqual(self.run_in_glib(self.round_trip()), b"\1\2")
        with self.assert_fails("CLOSED"):
            self.run_in_glib(GObject.new(Cug.Stream).synchronize_async())

    def test_cancelling_under_glib(self):
        ended = []

        async def wait():
            try:
                await self.stream.synchronize_async()
            finally:
                ended.append(True)

        with Gate(self.context, self.stream) as gate:
            outcome = Cug.spawn(wait())
            GLib.idle_add(lambda: not outcome.cancel(), priority=GLib.PRIORITY_LOW)
            while not ended:
                GLib.MainContext.default().iteration(True)
            self.assertFalse(gate.is_open)

    def test_cancelling_under_glib_spares_other_waiters(self):
        async def wait(call):
            await call
            return "done"

        def run_pending():
            while GLib.MainContext.default().iteration(False):
                pass

        with Gate(self.context, self.stream):
            call = self.stream.synchronize_async()
            first, second = Cug.spawn(wait(call)), Cug.spawn(wait(call))
            run_pending()
            first.cancel()
            run_pending()
        while not second.done():
            GLib.MainContext.default().iteration(True)
        self.assertEqual(second.result(), "done")

    def test_glib_loop_of_asyncio(self):
        try:
            from gi.events import GLibEventLoopPolicy
        except ImportError:
            raise unittest.SkipTest("needs PyGObject 3.50") from None
        loop = GLibEventLoopPolicy().get_event_loop()
        # Left to the collector, PyGObject 3.50's loop may find its source freed already.
        self.addCleanup(loop.close)
        self.assertEqual(loop.run_until_complete(self.round_trip()), b"\1\2")

    def test_callback(self):
        seen = []
        self.stream.synchronize_async(
            None,
            lambda stream, result, tag: seen.append((stream.synchronize_finish(result), tag)),
            "tag",
        )
        last_moment = time.monotonic() + 10
        while not seen and time.monotonic() < last_moment:
            GLib.MainContext.default().iteration(True)
        self.assertEqual(seen, [(True, "tag")])

    def test_many_threads(self):
        results = []
        threads = [
            threading.Thread(
                target=lambda: results.append(asyncio.run(self.stream.synchronize_async()))
            )
            for _ in range(8)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(results, [True] * 8)


main()
