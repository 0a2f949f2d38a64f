# SPDX-License-Identifier: MIT
"""Seeds from our own writer: both layouts, and hardware and CPU tasks."""

import subprocess

from vplib import build
from vplib.host import BUILD

RUNS = 30000


def write_seeds(folder):
    writer = BUILD / "tests/write-samples"
    build.make(BUILD, [str(writer)], {}, "the loadable writer")
    subprocess.run([writer], cwd=folder, check=True)
