# SPDX-License-Identifier: MIT
"""Test pictures, and the forms of them that Pillow does not write."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

HEIGHT, WIDTH = 6, 10
COLOUR = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
GREY = COLOUR[..., 1]


def nchw(samples):
    return np.atleast_3d(samples).transpose(2, 0, 1)[None]


def save(name, samples, **options):
    Image.fromarray(samples).save(name, **options)
    return name


def pnm(samples, white=255, text=False, newline="\n", comment=""):
    magic = "P" + str(2 + (samples.ndim == 3) + 3 * (not text))
    lines = [magic, comment, f"{samples.shape[1]} {samples.shape[0]}", comment, str(white)]
    if text:
        lines += [" ".join(map(str, row.ravel())) for row in samples]
    head = "".join(line + newline for line in lines if line).encode()
    return head + (b"" if text else samples.astype(">u2" if white > 255 else "u1").tobytes())


def png(samples, bits=8, interlaced=False, chunks=()):
    samples = np.atleast_3d(samples).astype(">u2" if bits == 16 else "u1")
    height, width, channels = samples.shape
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2),
             (1, 0, 2, 1)]
    rows = [b"\0" + row.tobytes() for y, x, down,
            across in (adam7 if interlaced else [(0, 0, 1, 1)])
            for row in samples[y::down, x::across] if row.size]
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    header = struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, interlaced)
    return png_file([(b"IHDR", header), *chunks, (b"IDAT", zlib.compress(b"".join(rows)))])


def png_file(chunks):
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in [*chunks, (b"IEND", b"")])


def write(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name
