# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs in bindings/python/examples/."""

import importlib.util
import os
import unittest
from pathlib import Path

from python_support import FOLDER, IS_FAKE, main, run_python

EXAMPLES = Path(os.environ.get("CUG_TEST_EXAMPLES", FOLDER))


class Examples(unittest.TestCase):
    def run_example(self, name):
        run = run_python(EXAMPLES / name)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout.splitlines()

    def test_texture_round_trip(self):
        expected = "<CuGraphics.Tensor float32 (3, 48, 64)> gives [100, 50, 25, 255]"
        self.assertEqual(self.run_example("texture_round_trip.py"), [expected])

    def test_overlapped_copies(self):
        self.assertEqual(self.run_example("overlapped_copies.py"), ["[0, 1, 2, 3]"])

    @unittest.skipUnless(importlib.util.find_spec("moderngl"), "needs moderngl")
    def test_moderngl_to_pytorch(self):
        library = "torch" if importlib.util.find_spec("torch") and not IS_FAKE else "numpy"
        expected = [
            f"{library} (3, 240, 320)",
            "centre: colour [1.0, 0.2, 0.0] depth 0.25",
            "top left: depth 1.00",
        ]
        self.assertEqual(self.run_example("moderngl_to_pytorch.py"), expected)


main()
