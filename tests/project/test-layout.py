# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the headers include, and what the libraries export and link."""

import functools
import os
import re
import tempfile
from pathlib import Path

from project_support import BUILD, SOURCE, find_libraries, find_public_headers, main, run

LAYERS = ["", "driver", "core", "memory", "compute", "pixels", "gl", "gtk", "tools"]
UMBRELLA = SOURCE / "cugraphics" / "cugraphics.h"


def includes_of(path):
    return re.findall(r'^#include [<"]([^>"]+)', path.read_text("utf-8"), re.MULTILINE)


def layer_of(relative):
    parts = relative.split("/")
    return LAYERS.index(parts[1] if len(parts) > 2 else "")


def check_headers_alone(language):
    has_gtk = len(list(find_libraries())) > 1
    headers = [each for each in find_public_headers() if has_gtk or each.parent.name != "gtk"]
    flags = run("pkg-config", "--cflags", "gtk4" if has_gtk else "gio-2.0").split()
    system_flags = [re.sub("^-I", "-isystem", each) for each in flags]
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]

    assert len(headers) > 20
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder) / f"{each.stem}.c" for each in headers]
        for source, header in zip(sources, headers, strict=True):
            source.write_text(f"#include <{header.relative_to(SOURCE)}>\n", "utf-8")
        options = [*warnings, f"-I{SOURCE}", f"-I{BUILD}", *system_flags, "-x", language]
        run(os.environ["CUG_TEST_C"], *options, *sources)


def check_public_includes():
    for header in find_public_headers():
        for name in includes_of(header):
            assert re.fullmatch(r"(cugraphics|gio|gtk)/.*|glib.*", name), (header.name, name)
            assert "private" not in name, (header.name, name)


def check_umbrella():
    for header in find_public_headers():
        if header != UMBRELLA and header.parent.name != "gtk":
            assert str(header.relative_to(SOURCE)) in includes_of(UMBRELLA), header.name


def check_layers():
    for path in (SOURCE / "cugraphics").rglob("*.[ch]"):
        own = layer_of(str(path.relative_to(SOURCE)))
        for name in includes_of(path):
            if name.startswith("cugraphics/") and path != UMBRELLA:
                needs = LAYERS.index("gl") if SOURCE / name == UMBRELLA else layer_of(name)
                assert needs <= own, (path.name, name)


def check_libraries():
    for library, _ in find_libraries():
        prefix = "cug_gtk_" if "gtk" in library.name else "cug_"
        symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
        assert symbols
        assert not [each for each in symbols if not each.startswith(prefix)]
        assert not re.search(r"NEEDED.*lib(cuda|nvrtc|E?GL)", run("objdump", "-p", library))


main(
    {
        "each header compiles alone as C": functools.partial(check_headers_alone, "c"),
        "each header compiles alone as C++": functools.partial(check_headers_alone, "c++"),
        "public headers show no CUDA or GL": check_public_includes,
        "the umbrella header is whole": check_umbrella,
        "a folder uses only those above it": check_layers,
        "the libraries export our prefixes and link no driver": check_libraries,
    }
)
