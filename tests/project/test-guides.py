# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the code in the README and the guides, and follows their links."""

import ctypes
import functools
import re
import tempfile
from pathlib import Path

from project_support import FENCE, SOURCE, SkipError, find_libraries, main, run_program

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
IS_FAKE = hasattr(ctypes.CDLL("libcuda.so.1"), "fake_cuda_controls")


def check_block(language, source):
    if framework := re.search(r"^import (torch|cupy|jax)", source, re.MULTILINE):
        if IS_FAKE:
            raise SkipError(f"{framework[1]} cannot run on the fake driver")
        try:
            run_block("python", framework[0])
        except AssertionError:
            raise SkipError(f"needs {framework[1]}") from None
    if "CuGraphicsGtk" in source and len(list(find_libraries())) == 1:
        raise SkipError("this build has no GTK library")
    run_block(language, source)


def run_block(language, source):
    with tempfile.TemporaryDirectory() as folder:
        run_program(language, source, Path(folder))


def check_links():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def check_pages_are_listed():
    for index in ("README.md", "docs/meson.build"):
        text = (SOURCE / index).read_text("utf-8")
        assert not [page.name for page in PAGES[1:] if page.name not in text], index


tests = {"links": check_links, "pages are listed": check_pages_are_listed}
for page in PAGES:
    for number, block in enumerate(FENCE.finditer(page.read_text("utf-8")), 1):
        tests[f"{page.name} block {number}"] = functools.partial(check_block, *block.groups())
main(tests)
