# SPDX-License-Identifier: LGPL-2.1-or-later
"""run-benchmarks, on programs that print fixed samples."""

import json
import runpy
import sys
import unittest
from pathlib import Path

runner = runpy.run_path(str(Path(__file__).parent.parent / "bench" / "run-benchmarks"))


def run(lines, status=0):
    text = "\n".join(json.dumps(line) for line in lines)
    code = f"print({text!r}); print('last words'); raise SystemExit({status})"
    return runner["run"]("bench-fixed", [sys.executable, "-c", code], {})


class Runner(unittest.TestCase):
    def test_targets(self):
        line = {"name": "a", "baseline": "b", "ours_us": [2, 900, 1], "baseline_us": [8, 8, 8]}
        targets = [{"faster": 4}, {"faster": 4.1}, {"within": 0.25}, {"within": 0.2}, {}]
        results = run([line | target for target in targets])
        verdicts = [result["verdict"] for result in results]
        self.assertEqual(verdicts, ["met", "MISSED", "met", "MISSED", "measured"])
        self.assertRegex(runner["format_row"](results[1]), r"4\.00x speed.*4\.1x speed +MISSED")

    def test_nothing_timed(self):
        results = run([{"name": "a", "ours_us": [], "faster": 2}, {"name": "b", "skipped": "why"}])
        rows = [runner["format_row"](result) for result in results]
        self.assertEqual(rows, ["a: checked", "b: skipped: why"])

    def test_exit_status(self):
        (failed,) = run([], 3)
        self.assertEqual(failed["verdict"], "FAILED")
        self.assertIn("last words", failed["output"])
        self.assertEqual(run([], 77)[0]["verdict"], "skipped")


unittest.main()
