# SPDX-License-Identifier: LGPL-2.1-or-later
"""A GL frame to a flipped float32 CHW tensor, beside the usual recipe and PyTorch operators."""

import ctypes
import importlib
import importlib.util

import gi
import numpy
from cug_bench import MEASURING, Side, report, skip, time_host, wants

gi.require_version("CuGraphics", "1.0")
from gi.repository import CuGraphics as Cug

GL_COLOR_BUFFER_BIT = 0x4000
GL_TEXTURE_2D = 0x0DE1
GL_FRAMEBUFFER = 0x8D40
GL_COLOR_ATTACHMENT0 = 0x8CE0

context = Cug.Context.get_default()
gl = Cug.GLContext.new_headless(context.get_device())
gl.make_current()
find_gl = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(
    ("eglGetProcAddress", ctypes.CDLL("libEGL.so.1"))
)


def load_gl(name, *types):
    return ctypes.CFUNCTYPE(None, *types)(find_gl(name.encode()))


def draw_into(image):
    framebuffer = ctypes.c_uint()
    load_gl("glGenFramebuffers", ctypes.c_int, ctypes.c_void_p)(1, ctypes.byref(framebuffer))
    load_gl("glBindFramebuffer", *[ctypes.c_uint] * 2)(GL_FRAMEBUFFER, framebuffer)
    load_gl("glFramebufferTexture2D", *[ctypes.c_uint] * 5)(
        GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, image.get_name(), 0
    )


def checked(results):
    assert results[0] == 0, results[0]
    return results[-1]


class Recipe:
    """Map, cuMemcpy2DAsync, unmap, and operators."""

    def __init__(self, torch, image):
        self.cuda = cuda = importlib.import_module("cuda.bindings.driver")
        height, width = image.get_height(), image.get_width()
        self.pixels = torch.empty((height, width, 4), dtype=torch.uint8, device="cuda")
        self.resource = checked(cuda.cuGraphicsGLRegisterImage(image.get_name(), GL_TEXTURE_2D, 1))
        self.copy = cuda.CUDA_MEMCPY2D()
        self.copy.srcMemoryType = cuda.CUmemorytype.CU_MEMORYTYPE_ARRAY
        self.copy.dstMemoryType = cuda.CUmemorytype.CU_MEMORYTYPE_DEVICE
        self.copy.dstDevice = self.pixels.data_ptr()
        self.copy.dstPitch = self.copy.WidthInBytes = width * 4
        self.copy.Height = height

    def read(self):
        cuda, resource = self.cuda, self.resource
        checked(cuda.cuGraphicsMapResources(1, resource, 0))
        self.copy.srcArray = checked(cuda.cuGraphicsSubResourceGetMappedArray(resource, 0, 0))
        checked(cuda.cuMemcpy2DAsync(self.copy, 0))
        checked(cuda.cuGraphicsUnmapResources(1, resource, 0))
        return self.pixels[..., :3].flip(0).permute(2, 0, 1).contiguous() / 255

    def close(self):
        checked(self.cuda.cuGraphicsUnregisterResource(self.resource))


def compare(size, width, height, **target):
    name = f"{size} GL frame to a float32 CHW tensor, from Python"
    if not wants(name):
        return
    if not MEASURING:
        width, height = width // 120, height // 120
    image = Cug.GLImage.new_allocated(context, gl, width, height)
    pixels = numpy.random.default_rng(1).integers(0, 256, (height, width, 4), numpy.uint8)
    expected = pixels[::-1, :, :3].transpose(2, 0, 1) / 255

    def read():
        return image.read(dtype="float32", layout="chw", channels=3, flip=True)

    image.write(pixels)
    assert numpy.allclose(read().numpy(), expected, atol=1e-6)
    has_peers = MEASURING and all(map(importlib.util.find_spec, ("torch", "cuda")))
    if not has_peers or image.get_route() != Cug.Route.DIRECT:
        skip(name, "it needs PyTorch, cuda.bindings and a GPU that shares with GL")
        return

    torch = importlib.import_module("torch")
    recipe = Recipe(torch, image)
    assert numpy.allclose(recipe.read().cpu().numpy(), expected, atol=1e-6)
    clear = load_gl("glClear", ctypes.c_uint)
    draw_into(image)

    def frame(reader, *, draws):
        def run():
            if draws:
                clear(GL_COLOR_BUFFER_BIT)
            tensor = reader()
            torch.cuda.synchronize()
            return tensor

        return run

    # Both sides pay alike for a clear, which on a compute GPU takes longer than the whole read.
    for draws, title, goal in (False, name, target), (True, f"{name}, with its clear", {}):
        ours = Side("cugraphics", frame(lambda: torch.from_dlpack(read()), draws=draws))
        theirs = Side("the usual recipe and PyTorch", frame(recipe.read, draws=draws))
        time_host([ours, theirs], 5)
        report(title, ours, theirs, **goal)
    recipe.close()


compare("1080p", 1920, 1080)
compare("4K", 3840, 2160, faster=1.3)
