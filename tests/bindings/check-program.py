#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs a program, which must end with status 0 and print nothing but the expected text."""

import argparse
import ctypes
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def find_command(name):
    path = Path(os.environ.get("CUG_TEST_PROGRAM_FOLDER", Path(__file__).parent), name)
    return ["gjs", "-m", path] if path.suffix == ".js" else [path]


def count_runs(wanted):
    """A real driver is slow to make contexts, so there it takes CUG_TEST_THOROUGH to run all."""
    is_fake = hasattr(ctypes.CDLL("libcuda.so.1"), "fake_cuda_controls")
    return wanted if is_fake or "CUG_TEST_THOROUGH" in os.environ else min(wanted, 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="an executable or a JavaScript module")
    parser.add_argument("expected", nargs="?", default="")
    parser.add_argument("--times", type=int, default=1)
    options = parser.parse_args()
    command = find_command(options.program)
    times = count_runs(options.times)

    def run(_index):
        return subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = [
            result
            for result in pool.map(run, range(times))
            if (result.returncode, result.stdout.strip(), result.stderr)
            != (0, options.expected, "")
        ]
    for result in failures[:3]:
        print(f"status {result.returncode}\n{result.stdout}{result.stderr}")
    print(f"{len(failures)} of {times} runs failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
