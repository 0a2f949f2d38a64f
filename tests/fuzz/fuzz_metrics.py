# SPDX-License-Identifier: MIT
import shutil

from vplib.host import TOP

RUNS = 3000


def write_seeds(folder):
    shutil.copy(TOP / "umd/cli/profile/builtin.metrics", folder)
    (folder / "events").write_text("a = -min(SDP:saturation, BDMA[1]:read_stall)\r\nb [x] = a/.5")
