# SPDX-License-Identifier: MIT
"""Arrays and raw tensors in, every kind of file out, and nothing lost on the way."""

import io
import json
import os
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from commands.networks import adding_network, copy_network
from commands.pictures import write

SHAPE = (1, 37, 3, 5)
VALUES = np.random.default_rng(1).integers(-100, 100, SHAPE).astype(np.int8)
TYPES = {"int8": np.int8, "int16": np.int16, "fp16": np.float16}


def array(name="in.npy", values=VALUES):
    np.save(name, values)
    return name


def hardware_layout(values, atom):
    n, c, h, w = values.shape
    lanes = atom // values.itemsize
    padded = np.pad(values, [(0, 0), (0, -c % lanes), (0, 0), (0, 0)])
    return padded.reshape(n, -1, lanes, h, w).transpose(0, 1, 3, 4, 2).tobytes()


@pytest.mark.parametrize("config, atom, kind, batch", [
    ("nv_small", 8, "int8", 1), ("nv_small", 8, "int8", 3), ("nv_large", 32, "int8", 1),
    ("nv_full", 32, "int16", 1), ("nv_full", 32, "fp16", 2),
])
def test_feature_layouts(nvdla, config, atom, kind, batch):
    values = np.concatenate([VALUES + n for n in range(batch)]).astype(TYPES[kind])
    raw = write("in.bin", hardware_layout(values, atom))
    nvdla("run", copy_network(values.shape, kind, atom), "--device", f"sim:{config}",
          "--input", array(values=values), "--output", "out.bin",
          "--input", raw, "--output", "out.npy")
    assert Path("out.bin").read_bytes() == Path(raw).read_bytes()
    result = np.load("out.npy")
    assert result.dtype == values.dtype and np.array_equal(result, values)


@pytest.mark.parametrize("values", [
    *(VALUES.astype(kind) for kind in ["<i2", ">i2", "<i4", "<i8", "<f2", ">f4", "<f8"]),
    *(np.abs(VALUES).astype(kind) for kind in ["u1", "<u2", "<u4", ">u8", "?"]),
    np.asfortranarray(VALUES), VALUES[0], VALUES[None],
], ids=lambda values: f"{values.dtype.str}-{values.ndim}-{values.flags.c_contiguous}")
def test_kinds_of_array(through, values):
    assert (through(copy_network(SHAPE), array(values=values)) == values).all()


def test_later_npy_versions(through):
    for version in (2, 0), (3, 0):
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, VALUES, version)
        assert (through(copy_network(SHAPE), "in.npy") == VALUES).all()


def test_every_fp16_value_and_tie_rounds_as_numpy_does(nvdla):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(float)
    ties = np.append((halves[1:] + halves[:-1]) / 2, np.inf)
    values = np.stack([halves, ties, -ties, np.nextafter(ties, 0).clip(0, 65504)]).reshape(1, 16,
                                                                                           62, 128)
    nvdla("run", copy_network(values.shape, "fp16"), array(values=values), "--dump-input=seen.npy")
    assert np.load("seen.npy").tobytes() == values.astype(np.float16).tobytes()


def test_fractions_into_int8_warn_unless_scaled(nvdla, through):
    network, name = copy_network(SHAPE), array(values=VALUES / 128)
    assert "fractional values were rounded" in nvdla("run", network, name).stderr
    assert (through(network, name, "--scale", "128") == VALUES).all()


def npy_bytes(values):
    buffer = io.BytesIO()
    np.save(buffer, values)
    return buffer.getvalue()


@pytest.mark.parametrize("name, data, saying", [
    ("in.npy", npy_bytes(VALUES.transpose(0, 2, 3, 1)), ["1x3x5x37", "1x37x3x5"]),
    ("in.npy", npy_bytes(VALUES)[:-1], ["554", "555"]),
    ("in.npy", npy_bytes(VALUES)[:40], "header"),
    ("in.npy", npy_bytes(VALUES.astype(complex)), "<c16"),
    ("in.npy", npy_bytes(np.array([{}])), "|O"),
    ("in.npy", npy_bytes(np.zeros((2, 2, 2, 2, 2))), "axes"),
    ("in.npy", npy_bytes(np.zeros(0)), "empty"),
    ("in.bin", bytes(555), ["555 bytes", "960", "1x37x3x5"]),
    ("in.bin", bytes(961), ["961 bytes", "960"]),
    ("in.dat", bytes(960), ".bin"),
], ids=lambda value: "" if isinstance(value, bytes) else None)
def test_bad_input(fails, name, data, saying):
    fails("run", copy_network(SHAPE), write(name, data), saying=saying)


def test_raw_input_may_look_like_an_image(nvdla):
    raw = b"P5 1 1 255 \0".ljust(32, b"\1")
    nvdla("run", copy_network((1, 32, 1, 1)), write("in.bin", raw), "-o", "out.bin")
    assert Path("out.bin").read_bytes() == raw


def test_pipes(nvdla):
    result = nvdla("run", copy_network(SHAPE), "-q", "-i", "/dev/stdin", "-o", "/dev/stdout",
                   input=npy_bytes(VALUES), text=False)
    assert result.stdout == hardware_layout(VALUES, 32)


@pytest.mark.parametrize("kind, code", [("int8", 40), ("int16", 42), ("fp16", 43)])
def test_dimg(nvdla, kind, code):
    values = (VALUES / (3 if kind == "fp16" else 1)).astype(TYPES[kind])
    arguments = ["run", copy_network(SHAPE, kind), array(values=values), "-o", "out.dimg"]
    nvdla(*arguments)
    header = struct.pack("<4s8I", b"DIMG", 0, code, 5, 3, 37, 160, 480,
                         len(hardware_layout(values, 32)))
    assert Path("out.dimg").read_bytes() == header + values.tobytes()
    nvdla(*arguments, "--rawdump")
    assert Path("out.dimg").read_text() == "".join(f"{value:g} " for value in values.ravel())


def test_every_input_and_output_is_bound(nvdla, fails):
    network = copy_network(SHAPE, count=2)
    nvdla("run", network, "-i", array("a.npy"), "-i", array("b.npy", -VALUES), "-o", "x.npy",
          "-o", "y.npy")
    assert (np.load("x.npy") == VALUES).all() and (np.load("y.npy") == -VALUES).all()
    fails("run", network, "a.npy", saying="input 2 of 2", status=2)
    fails("run", network, "a.npy", "b.npy", *["-o", "x.npy"] * 3, saying="3 times", status=2)


@pytest.mark.parametrize("middle", ["middle.bin", "middle.npy"])
def test_a_network_split_in_two_equals_the_whole(nvdla, through, middle):
    whole = through(adding_network(SHAPE, [3, 5, -20]), array())
    nvdla("run", adding_network(SHAPE, [3, 5]), "in.npy", "--output", middle)
    assert (through(adding_network(SHAPE, [-20]), middle) == whole).all()
    assert (whole == VALUES - 12).all()


def memory_when_reading(process, pipe):
    """In KiB, at the moment when the command opens this input."""
    while True:
        try:
            descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
            break
        except OSError:
            assert process.poll() is None
            time.sleep(0.02)
    with open(descriptor, "wb") as stream:
        status = Path(f"/proc/{process.pid}/status").read_text()
        stream.write(npy_bytes(VALUES))
    return int(status.split("RssAnon:")[1].split()[0])


def test_a_thousand_inputs_on_one_load(build):
    names = [array(f"{n}.npy", np.roll(VALUES, n)) for n in range(1000)]
    os.mkfifo("early")
    os.mkfifo("late")
    with subprocess.Popen([build / "bin/nvdla", "run", adding_network(SHAPE, [1]), "-q", "-o",
                           "out-{name}.npy", *names[:500], "early", *names[500:],
                           "late"]) as process:
        growth = -memory_when_reading(process, "early") + memory_when_reading(process, "late")
    assert process.returncode == 0 and growth < 64
    for n in range(1000):
        assert (np.load(f"out-{n}.npy") == np.roll(VALUES, n) + 1).all()


def test_a_bad_input_keeps_the_earlier_results(fails):
    write("out-1.npy", "old")
    result = fails("run", copy_network(SHAPE), array(), write("bad.npy", "?"), "in.npy", "--json",
                   "-o", "out-{n}.npy", saying="bad.npy")
    assert len(json.loads(result.stdout)["runs"]) == 1
    assert (np.load("out-0.npy") == VALUES).all()
    assert Path("out-1.npy").read_text() == "old" and not Path("out-2.npy").exists()


@pytest.mark.parametrize("arguments, saying, status", [
    (["in.npy", "-o", "out.npy"], "written twice", 2),
    (["./in.npy", "-o", "{name}.bin"], "written twice", 2),
    (["-o", "./in.npy"], "both read and written", 2),
    (["--registers", "in.npy"], "both read and written", 2),
    (["-o", "missing/out.npy"], "No such file", 1),
    (["-o", "."], "Is a directory", 1),
    (["--dump-layers", "in.npy"], "Not a directory", 1),
    (["missing.npy"], "missing.npy: No such file", 1),
])
def test_mistakes_are_found_before_any_run(fails, arguments, saying, status):
    result = fails("run", copy_network(SHAPE), array(), *arguments, saying=saying, status=status)
    assert not result.stdout and (np.load("in.npy") == VALUES).all()


def test_a_failed_write_keeps_the_old_file(nvdla):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (16384, 16384))

    values = np.full((1, 32, 8, 32), -100, np.int8)
    arguments = [copy_network(values.shape), array(values=values), "-o", write("out.dimg", "old")]
    before = set(os.listdir())
    result = nvdla("run", *arguments, "--rawdump", check=False, preexec_fn=limit_files)
    assert result.returncode == 1 and "out.dimg: cannot write: File too large" in result.stderr
    assert Path("out.dimg").read_text() == "old" and set(os.listdir()) == before


def test_a_link_stays_a_link(through):
    os.symlink(write("target.npy", "old"), "out.npy")
    os.chmod("target.npy", 0o600)
    assert (through(copy_network(SHAPE), array()) == VALUES).all()
    assert Path("out.npy").is_symlink() and os.stat("target.npy").st_mode & 0o777 == 0o600
