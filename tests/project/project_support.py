# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests of the source and build trees share."""

import ctypes
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import SkipTest

import tap_writer

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUG_TEST_BUILD", SOURCE / "_build"))
RELEASED = SOURCE / "tests" / "project" / "released"
# What the guides' programs open as photo.png.
PHOTO = SOURCE / "docs" / "images" / "viewer.png"
FENCE = re.compile(r"^```(c|python|js|vala)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
USES_GTK = re.compile(r"CuGraphicsGtk|CugGtk|cug[_.]gtk|cug\.show")
USES_GST = re.compile(r"CuGraphicsGst|CugGst|cug[_.]gst")

main = tap_writer.run_functions


def run(*command, env=None, cwd=None):
    """Gives the output of a command that must succeed."""
    result = subprocess.run(
        [str(each) for each in command],
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    assert "CRITICAL" not in result.stderr, result.stderr
    return result.stdout


def find_libraries():
    """The library and the GIR of each namespace that was built; a GIR may be missing."""
    for folder, name, namespace in (
        ("cugraphics", "cugraphics", "CuGraphics"),
        ("cugraphics/gtk", "cugraphics-gtk", "CuGraphicsGtk"),
        ("cugraphics/gst", "cugraphics-gst", "CuGraphicsGst"),
    ):
        library = BUILD / folder / f"lib{name}-1.0.so.0"
        if library.exists():
            yield library, BUILD / folder / f"{namespace}-1.0.gir"


def has_library(folder):
    """Whether the optional library of "gtk" or "gst" was built."""
    return any(library.parent.name == folder for library, _ in find_libraries())


def find_public_headers():
    return [
        path
        for path in sorted((SOURCE / "cugraphics").rglob("cug*.h"))
        if not path.name.endswith("-private.h") and path.parent.name != "kernels"
    ]


def find_tool(language):
    if not (tool := os.environ.get(f"CUG_TEST_{language.upper()}")):
        raise SkipTest(f"this build has no support for {language}")
    return tool


def build_program(language, source, folder, env=None, options=()):
    """Builds a program as a user of the language would, and gives the command that runs it."""
    path = folder / f"program.{ {'python': 'py'}.get(language, language) }"
    path.write_text(source, "utf-8")
    package = "cugraphics-gtk-1.0" if USES_GTK.search(source) else "cugraphics-1.0"
    package = "cugraphics-gst-1.0" if USES_GST.search(source) else package
    tool = find_tool(language)

    if language == "python":
        return [tool, path]
    if language == "js":
        return [tool, "-m", path]
    if language == "c":
        flags = run("pkg-config", "--cflags", "--libs", package, env=env).split()
        run(tool, "-Wall", "-Werror", path, "-o", folder / "program", *flags, *options, env=env)
    else:
        flags = ["--fatal-warnings", "-X", "-w", "--pkg", package]
        run(tool, *flags, path, *options, env=env, cwd=folder)
    return [folder / "program"]


def run_program(language, source, folder, env=None, options=()):
    """Builds and runs a program, and gives its output."""
    return run(*build_program(language, source, folder, env, options), env=env, cwd=folder)


def skip_unless_runnable(source):
    for module in re.findall(r"^import (torch|cupy|jax|moderngl)", source, re.MULTILINE):
        if module != "moderngl" and hasattr(ctypes.CDLL("libcuda.so.1"), "fake_cuda_controls"):
            raise SkipTest(f"{module} cannot run on the fake driver")
        try:
            run(find_tool("python"), "-c", f"import {module}")
        except AssertionError:
            raise SkipTest(f"needs {module}") from None
    if USES_GTK.search(source) and not has_library("gtk"):
        raise SkipTest("this build has no GTK library")
    if USES_GST.search(source) and not has_library("gst"):
        raise SkipTest("this build has no video library")


def check_program(language, source, options=()):
    """Gives the output of a program that must succeed, unless it cannot run here."""
    skip_unless_runnable(source)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(PHOTO, Path(folder, "photo.png"))
        # Senders meet in the runtime folder. Only a window may need the session's own.
        env = None if USES_GTK.search(source) else {"XDG_RUNTIME_DIR": folder}
        return run_program(language, source, Path(folder), env, options)
