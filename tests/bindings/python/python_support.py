# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the Python tests share: base classes, and the driver and GL by ctypes."""

import atexit
import contextlib
import ctypes
import gc
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
from ctypes import byref, c_size_t, c_uint64, c_void_p
from pathlib import Path

import gi
import tap_writer

gi.require_version("CuGraphics", "1.0")
from gi.repository import CuGraphics as Cug
from gi.repository import GLib

FOLDER = Path(__file__).resolve().parent
PREAMBLE = """\
import gi
gi.require_version("CuGraphics", "1.0")
from gi.repository import CuGraphics as Cug, GLib
"""
SAXPY = """
extern "C" __global__ void saxpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""

libc = ctypes.CDLL(None)
driver = ctypes.CDLL("libcuda.so.1")
IS_FAKE = hasattr(driver, "fake_cuda_controls")


def cu(name, *arguments):
    result = getattr(driver, name)(*arguments)
    assert result == 0, f"{name} gave {result}"


def memfd_create(name):
    """conda-forge's Python lacks os.memfd_create()."""
    return libc.memfd_create(name.encode(), 1)


def needs(*modules):
    """Skips unless these are installed and have a GPU to run on."""
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    if missing:
        return unittest.skip(f"needs {' and '.join(missing)}")
    return unittest.skipIf(IS_FAKE, f"{' and '.join(modules)} cannot run on the fake driver")


def use_private_runtime_dir():
    """So that this process and its children meet no other senders. GLib reads the variable once."""
    os.environ["XDG_RUNTIME_DIR"] = folder = tempfile.mkdtemp(prefix="cugraphics-")
    atexit.register(shutil.rmtree, folder)
    assert GLib.get_user_runtime_dir() == folder


def settle():
    gc.collect()
    Cug.drain_releases()


def run_python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments],
        env=os.environ
        | {"PYTHONPATH": f"{FOLDER}:{os.environ.get('PYTHONPATH', '')}"}
        | environment,
        capture_output=True,
        text=True,
        timeout=100,
        check=False,
    )


class Gate:
    """Holds back what is queued on a stream after it, until it is opened or 10 seconds pass."""

    _semaphores = []  # noqa: RUF012

    def __init__(self, context, stream):
        self._semaphore = ctypes.create_string_buffer(64)
        self._semaphores.append(self._semaphore)
        self.is_open = False
        libc.sem_init(self._semaphore, 0, 0)
        handle = stream if isinstance(stream, int) else stream.get_handle()
        with context.pushed():
            cu("cuLaunchHostFunc", c_void_p(handle), libc.sem_wait, self._semaphore)
        self._timer = None
        self.open_after(10)

    def open(self):
        self.is_open = True
        libc.sem_post(self._semaphore)

    def open_after(self, seconds):
        """From a Python thread, so that it only opens if the waiting call lets go of the GIL."""
        if self._timer is not None:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self.open)
        self._timer.daemon = True
        self._timer.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._timer.cancel()
        self.open()


class ForeignStream:
    def __init__(self, context):
        self._context = context
        self.handle = c_void_p()
        with context.pushed():
            cu("cuStreamCreate", byref(self.handle), 1)

    def __cuda_stream__(self):
        return 0, self.handle.value

    def close(self):
        with self._context.pushed():
            cu("cuStreamDestroy_v2", self.handle)


class ForeignMemory:
    """Device memory that the library did not allocate."""

    def __init__(self, context, data):
        self._context = context
        self.size = len(data)
        address = c_uint64()
        with context.pushed():
            cu("cuMemAlloc_v2", byref(address), c_size_t(self.size))
            cu("cuMemcpyHtoD_v2", address, data, c_size_t(self.size))
            cu("cuCtxSynchronize")
        self.address = address.value

    def close(self):
        with self._context.pushed():
            cu("cuMemFree_v2", c_uint64(self.address))


def fill_on(context, handle, address, value, size):
    with context.pushed():
        cu("cuMemsetD8Async", c_uint64(address), value, c_size_t(size), c_void_p(handle))


def download_on(context, handle, address, size):
    data = ctypes.create_string_buffer(size)
    with context.pushed():
        cu("cuMemcpyAsync", data, c_uint64(address), c_size_t(size), c_void_p(handle))
        cu("cuStreamSynchronize", c_void_p(handle))
    return data.raw


class GL:
    """GL's functions without their prefix, for integer and pointer arguments."""

    TEXTURE_2D, RGBA, RGBA8, UNSIGNED_BYTE = 0x0DE1, 0x1908, 0x8058, 0x1401

    def __getattr__(self, name):
        find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
        find.restype = c_void_p
        function = ctypes.CFUNCTYPE(ctypes.c_uint)(find(f"gl{name}".encode()))
        setattr(self, name, function)
        return function

    def new_texture(self, pixels):
        name = ctypes.c_uint()
        height, width, _ = pixels.shape
        self.GenTextures(1, byref(name))
        self.BindTexture(self.TEXTURE_2D, name)
        self.TexImage2D(
            self.TEXTURE_2D,
            0,
            self.RGBA8,
            width,
            height,
            0,
            self.RGBA,
            self.UNSIGNED_BYTE,
            pixels.tobytes(),
        )
        return name.value

    def read_texture(self, name, width, height):
        import numpy

        pixels = numpy.empty((height, width, 4), "uint8")
        self.BindTexture(self.TEXTURE_2D, name)
        self.GetTexImage(
            self.TEXTURE_2D, 0, self.RGBA, self.UNSIGNED_BYTE, c_void_p(pixels.ctypes.data)
        )
        return pixels

    def delete_texture(self, name):
        self.DeleteTextures(1, byref(ctypes.c_uint(name)))


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.context = Cug.Context.get_default()

    @classmethod
    def tearDownClass(cls):
        del cls.context
        # The exit calls no owner's destroy function, so what a cycle still wraps would leak.
        settle()

    def closing(self, resource):
        self.addCleanup(resource.close)
        self.addCleanup(settle)
        return resource

    @contextlib.contextmanager
    def assert_fails(self, code, *words):
        with self.assertRaises(GLib.Error) as caught:
            yield
        error = caught.exception
        self.assertTrue(error.matches(Cug.error_quark(), getattr(Cug.Error, code)), error)
        for word in words:
            self.assertIn(word, error.message)

    def assert_same(self, actual, expected):
        import numpy

        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        numpy.testing.assert_array_equal(actual, expected)

    def assert_silent(self, source, **environment):
        """Runs a program, which must succeed with nothing on standard error. Gives its output."""
        run = run_python("-c", PREAMBLE + textwrap.dedent(source), **environment)
        self.assertEqual((run.returncode, run.stderr), (0, ""), run.stderr)
        return run.stdout


class GLCase(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.gl = Cug.GLContext.new_headless(cls.context.get_device())
        cls.gl.make_current()

    @classmethod
    def tearDownClass(cls):
        settle()
        cls.gl.close()
        super().tearDownClass()


main = tap_writer.run_test_cases
