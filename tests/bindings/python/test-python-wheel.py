# SPDX-License-Identifier: LGPL-2.1-or-later
"""`pip install` of the checkout, into a virtual environment that sees the system's PyGObject."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from python_support import main

SOURCE, BUILD = Path(os.environ["CUG_TEST_SOURCE"]), Path(os.environ["CUG_TEST_BUILD"])
PAINTABLE = """
import gi
gi.require_version("CuGraphicsGtk", "1.0")
from gi.repository import CuGraphicsGtk
import cugraphics
assert cugraphics.gtk.Paintable is CuGraphicsGtk.Paintable
print(CuGraphicsGtk.Paintable.__gtype__.name)
"""
READER = "import cugraphics; print(cugraphics.gst.Reader.__gtype__.name)"


class Wheel(unittest.TestCase):
    def check_output(self, *command, **keywords):
        run = subprocess.run(command, capture_output=True, text=True, check=False, **keywords)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    @unittest.skipUnless(
        all(map(importlib.util.find_spec, ("mesonpy", "pip"))) and shutil.which("patchelf"),
        "needs pip, meson-python and patchelf",
    )
    def test_install(self):
        # Only the driver may come from the build tree.
        environment = {
            key: value
            for key, value in os.environ.items()
            if key not in ("PYTHONPATH", "GI_TYPELIB_PATH", "G_DEBUG")
        }
        environment["PATH"] = f"{os.environ['CUG_TEST_TOOLKIT']}/bin:{environment['PATH']}"
        folders = environment.get("LD_LIBRARY_PATH", "").split(":")
        environment["LD_LIBRARY_PATH"] = ":".join(
            each for each in folders if not each.startswith(str(BUILD)) or "fake-driver" in each
        )

        with tempfile.TemporaryDirectory() as folder:
            self.check_output(
                sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder
            )
            python = Path(folder, "bin", "python")
            self.check_output(
                python,
                "-m",
                "pip",
                "install",
                "--no-build-isolation",
                "--no-index",
                "--config-settings=setup-args=-Dgpu_architectures=75",
                "--config-settings=setup-args=-Doptimization=0",
                SOURCE,
                env=environment,
            )
            example = SOURCE / "bindings" / "python" / "examples" / "texture_round_trip.py"
            self.assertIn(
                "[100, 50, 25, 255]",
                self.check_output(python, example, env=environment, cwd=folder),
            )
            if list(BUILD.glob("cugraphics/**/CuGraphicsGtk-1.0.typelib")):
                output = self.check_output(python, "-c", PAINTABLE, env=environment, cwd=folder)
                self.assertEqual(output, "CugGtkPaintable\n")
            if list(BUILD.glob("cugraphics/**/CuGraphicsGst-1.0.typelib")):
                output = self.check_output(python, "-c", READER, env=environment, cwd=folder)
                self.assertEqual(output, "CugGstReader\n")

            for name in ("gi-stubs/repository/CuGraphics.pyi", "cugraphics/py.typed"):
                self.assertTrue(list(Path(folder).glob(f"lib/*/site-packages/{name}")), name)

            # From 2.39 on, glibc translates nothing in C.UTF-8.
            if not Path("/usr/share/i18n/locales/de_DE").exists():
                self.skipTest("the sources of the locales are not installed")
            self.check_output("localedef", "-i", "de_DE", "-f", "UTF-8", f"{folder}/de_DE.UTF-8")
            german = environment | {"LOCPATH": folder, "LC_ALL": "de_DE.UTF-8"}
            german.pop("CUG_LOCALEDIR", None)
            output = self.check_output(python.with_name("cugraphics"), "info", env=german)
            self.assertIn("CUDA-Treiber" if shutil.which("msgfmt") else "CUDA driver", output)


main()
