# SPDX-License-Identifier: MIT
"""Any bytes describe a task, so random ones make good seeds."""

import random

RUNS = 10000
FLAGS = ("-max_len=256", "-len_control=0", "-entropic=0")


def write_seeds(folder):
    generator = random.Random(1)
    for number in range(2000):
        (folder / str(number)).write_bytes(generator.randbytes(128))
