# SPDX-License-Identifier: LGPL-2.1-or-later
"""Processes that end or fork with objects alive."""

import os
from concurrent.futures import ThreadPoolExecutor

from python_support import IS_FAKE, Case, main

# The real driver makes the contexts of all processes in turn, which is slow.
N_EXITS = int(os.environ.get("CUG_TEST_EXITS", 100 if IS_FAKE else 6))

EVERYTHING = """
import ctypes, sys, threading, time, types

context = Cug.Context.get_default()
gl = Cug.GLContext.new_headless(context.get_device())
gl.make_current()
stream, pool, event = Cug.Stream.new(context), Cug.MemoryPool.new(context), Cug.Event.new(context)
buffer, pinned = pool.allocate(4096), Cug.Buffer.new_pinned(context, 4096)
view = memoryview(pinned)
image = Cug.GLImage.new_allocated(context, gl, 8, 8)
shared = Cug.GLBuffer.new_allocated(context, gl, 64)
frame = image.read()
swapchain = Cug.Swapchain.new(context, gl)
swapchain.present(frame)
mapping = Cug.Mapping.new([image, shared])
surface, mapped = mapping.get_surface(image), mapping.get_buffer(shared)
capsules = [frame.__dlpack__(), mapped.__dlpack__(max_version=(1, 0))]

class Owner:
    __cuda_array_interface__ = buffer.__cuda_array_interface__

def churn():
    while True:
        Cug.Tensor.from_object(Owner(), context).close()
        time.sleep(0.0001)

with context.pushed():
    handle, delay = ctypes.c_void_p(stream.get_handle()), ctypes.c_void_p(DELAY)
    driver = ctypes.CDLL("libcuda.so.1")
    assert driver.cuLaunchHostFunc(handle, ctypes.CDLL(None).usleep, delay) == 0
imports = [Cug.Tensor.from_object(Owner(), context) for _ in range(20)]
for each in imports:
    each.to_buffer().fill(1, stream)
del imports[::2]
event.record(stream)
waits = [Cug.spawn(stream.synchronize_async()), Cug.spawn(buffer.read_async(stream=stream))]
GLib.MainContext.default().iteration(False)
cycle = [mapping, imports, event.synchronize_async()]
cycle.append(cycle)
if HAS_THREAD:
    threading.Thread(target=churn, daemon=True).start()
"""


class Exits(Case):
    @classmethod
    def setUpClass(cls):
        cls.context = None

    def test_pool_and_buffer(self):
        source = (
            "pool = Cug.MemoryPool.new(Cug.Context.get_default())\nbuffer = pool.allocate(4096)\n"
        )
        self.assert_silent(source)
        self.assert_silent(source + "pool.trim()")

    def test_everything_alive(self):
        def run(index):
            # The pending work ends before, during and after the interpreter's finalization.
            source = f"DELAY, HAS_THREAD = {index * 37 % 100 * 500}, {index % 2}\n{EVERYTHING}"
            # An owner's class holds the globals, in a cycle that Python cannot see.
            return self.assert_silent(source, FAKE_CUDA_LEAKS="0")

        with ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0)))) as pool:
            self.assertEqual(list(pool.map(run, range(N_EXITS))), [""] * N_EXITS)

    def test_pending_wait_leaks_nothing(self):
        self.assert_silent("""
            stream = Cug.Stream.new(Cug.Context.get_default())
            buffer = Cug.Buffer.new(stream.get_context(), 64)
            pending = buffer.read_async(stream=stream)
            tensor = Cug.Tensor.from_object(buffer.__dlpack__())
        """)

    def test_fork(self):
        output = self.assert_silent("""
            import asyncio, os, sys, warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            context = Cug.Context.get_default()
            stream, tensor = Cug.Stream.new(context), Cug.Tensor.from_object(b"parent")
            wrapped = Cug.Buffer.new_wrapped(context, tensor.get_address(), 6, owner=object())
            capsule = tensor.__dlpack__()
            asyncio.run(stream.synchronize_async())

            if os.fork() == 0:
                for call in (tensor.read, tensor.__dlpack__, lambda: Cug.Buffer.new(context, 1),
                             lambda: asyncio.run(stream.synchronize_async())):
                    try:
                        call()
                    except GLib.Error as error:
                        print(error.code == Cug.Error.FORKED)
                del tensor, capsule, wrapped
                sys.exit(0)
            print(os.wait()[1], tensor.read(), asyncio.run(stream.synchronize_async()))
        """)
        self.assertEqual(output, "True\n" * 4 + "0 b'parent' True\n")

    def test_no_device(self):
        output = self.assert_silent(
            """
            try:
                Cug.Context.get_default()
            except GLib.Error as error:
                print(error.code == Cug.Error.NO_DEVICE)
        """,
            CUDA_VISIBLE_DEVICES="",
        )
        self.assertEqual(output, "True\n")


main()
