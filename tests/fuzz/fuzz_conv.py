# SPDX-License-Identifier: MIT
"""Each input computes whole layers, so CI takes few."""

RUNS = 1500
FLAGS = ("-max_len=64",)
