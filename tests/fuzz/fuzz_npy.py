# SPDX-License-Identifier: MIT
import numpy as np

RUNS = 20000
FLAGS = ("-max_len=512",)


def write_seeds(folder):
    values = np.arange(-3, 9).reshape(1, 2, 3, 2)
    for number, kind in enumerate(["i1", "u1", "<i2", ">i4", "<u8", "<f2", ">f4", "<f8", "?"]):
        np.save(folder / f"{number}.npy", values.astype(kind, order="CF"[number % 2]))
    with open(folder / "version2.npy", "wb") as file:
        np.lib.format.write_array(file, np.float32([np.nan, np.inf, 1e30]), version=(2, 0))
