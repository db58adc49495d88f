# SPDX-License-Identifier: LGPL-2.1-or-later
"""Holds the ABI and the GIR to the released ones. With --update, records what has been added."""

import functools
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from project_support import SkipError, find_libraries, find_public_headers, main, run

BASELINES = Path(__file__).resolve().parent / "baselines"

CALLS = {"function", "method", "constructor", "callback", "signal", "virtual-method"}
TYPES = {"class", "record", "interface", "enumeration", "bitfield"}
# What a program in any binding can depend on.
TRAITS = {
    "parent", "abstract", "value", "error-domain", "readable", "writable", "construct-only",
    "throws", "shadows", "introspectable", "direction", "nullable", "optional", "scope",
    "caller-allocates", "transfer-ownership",
}  # fmt: skip


def tag_of(element):
    return element.tag.rpartition("}")[2]


def describe(element):
    words = [element.get("name", tag_of(element))]
    words += [
        f"{key.removesuffix('-ownership')}={value}"
        for key, value in sorted(element.attrib.items())
        if key in TRAITS and value != "none"
    ]
    inner = [describe(each) for each in element if tag_of(each) in ("type", "array", "varargs")]
    return " ".join(words + [f"<{each}>" for each in inner])


def list_api(element, prefix=""):
    for each in element:
        tag = tag_of(each)
        if tag in CALLS:
            parameters = ", ".join(map(describe, each.iterfind("{*}parameters/{*}parameter")))
            result = describe(each.find("{*}return-value"))
            yield f"{tag} {prefix}{describe(each)} ({parameters}) {result}"
        elif tag in TYPES | {"member", "property", "constant", "implements"}:
            if not each.get("name").endswith("_VERSION"):
                yield f"{tag} {prefix}{describe(each)}"
            yield from list_api(each, f"{each.get('name')}.")


def read_api(gir):
    if not gir.exists():
        raise SkipError("this build has no introspection")
    return set(list_api(ElementTree.parse(gir).find("{*}namespace")))


def check_api(gir):
    released = set((BASELINES / f"{gir.stem}.api").read_text("utf-8").splitlines())
    assert len(released) > 10
    assert not (lost := released - read_api(gir)), "Removed or changed:\n" + "\n".join(lost)


def write_abi(library, output):
    if platform.machine() != "x86_64":
        raise SkipError("the baseline is for x86-64")
    if shutil.which("abidw") is None:
        raise SkipError("needs libabigail")

    # Private headers lie beside the public ones, and libabigail takes whole folders.
    with tempfile.TemporaryDirectory() as headers:
        for header in find_public_headers():
            shutil.copy(header, headers)
        options = ["--drop-private-types", "--exported-interfaces-only", "--short-locs"]
        options += ["--no-show-locs", "--no-corpus-path", "--no-comp-dir-path", "--no-elf-needed"]
        options += ["--no-parameter-names", "--type-id-style", "hash"]
        text = run("abidw", "--headers-dir", headers, *options, library)
    if "<parameter " not in text:
        raise SkipError("the library has no debug information")
    output.write_text(text, "utf-8")


def get_abi_baseline(library):
    return BASELINES / f"{library.name.removesuffix('.so.0')}.abi"


def check_abi(library):
    with tempfile.TemporaryDirectory() as folder:
        current = Path(folder) / "current.abi"
        write_abi(library, current)
        run("abidiff", "--no-added-syms", get_abi_baseline(library), current)


def update(library, gir):
    if get_abi_baseline(library).exists():
        check_abi(library)
        check_api(gir)
    write_abi(library, get_abi_baseline(library))
    (BASELINES / f"{gir.stem}.api").write_text("\n".join(sorted(read_api(gir))) + "\n", "utf-8")


tests = {}
for library, gir in find_libraries():
    if "--update" in sys.argv:
        tests[f"recorded {gir.stem}"] = functools.partial(update, library, gir)
    else:
        tests[f"the ABI of {library.name}"] = functools.partial(check_abi, library)
        tests[f"the API of {gir.stem}"] = functools.partial(check_api, gir)
main(tests)
