# SPDX-License-Identifier: MIT
"""Clients of nvdla::IRuntime, by source and by binary interface, on the model and the kernel."""

import functools
import os
import re
import subprocess

import pytest

from commands.networks import copy_network
from commands.pictures import GREY, HEIGHT, WIDTH, save
from support import cmocka
from vplib.host import BUILD, TOP
from vplib.spec import Device

SOURCES = {"source-client": "source_client.cpp", "binary-client": "binary_client.c"}
TESTS = [(program, name) for program, source in SOURCES.items()
         for name in cmocka.test_names(TOP / "tests/compat" / source)]
HEADERS = ["nvdla_inf.h", "nvdla_os_inf.h", "ErrorMacros.h"]


@functools.cache
def on_the_model(program):
    return subprocess.run([BUILD / "tests/compat" / program], text=True, timeout=300,
                          env={**os.environ, "NVDLA_DEVICE": "sim:nv_small"},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


@functools.cache
def in_the_guest(guest, program):
    return guest.sh(f"unset NVDLA_DEVICE; {guest.build}/tests/compat/{program} 2>&1; true").stdout


@pytest.fixture
def two_devices(boot):
    return boot(Device(), Device())


@pytest.mark.parametrize("program, name", TESTS)
def test_on_the_model(program, name):
    cmocka.check(name, on_the_model(program))


def test_failures_say_why():
    assert "libnvdla_runtime: submit: input 1 is neither bound" in on_the_model("source-client")


def test_every_declared_helper_is_exported(build):
    text = "".join((TOP / "include" / name).read_text() for name in HEADERS)
    table = subprocess.check_output(["nm", "-D", build / "lib/libnvdla_runtime.so"], text=True)
    declared = set(re.findall(r"^(?!typedef)\w[\w *]*?\b(NvDla\w+)\(", text, re.M))
    assert len(declared) == 32 and declared == set(re.findall(r" T (NvDla\w+)@@", table))
    assert not re.search(r" [UTWw] (_Z[^NT]|__cxa_pure|__gxx|_Unwind)", table)


@pytest.mark.parametrize("standard", ["c++98", "c++20"])
def test_headers_suit_old_and_new_compilers(standard):
    source = "".join(f'#include "{name}"\n' for name in ["nvdla/IRuntime.h", *HEADERS])
    subprocess.run(["g++", f"-std={standard}", "-Wall", "-Werror", "-fsyntax-only", "-xc++", "-",
                    f"-I{TOP}/include"], input=source.encode(), check=True)


@pytest.mark.parametrize("program, name", TESTS)
def test_through_the_kernel(two_devices, program, name):
    cmocka.check(name, in_the_guest(two_devices, program))


def test_instance_one_is_the_second_device(two_devices):
    before = two_devices.counts(device=1)["operations"]
    two_devices.run(two_devices.build / "tests/compat/binary-client")
    assert two_devices.counts(device=1)["operations"] == before
    two_devices.run(two_devices.build / "tests/compat/source-client")
    assert two_devices.counts(device=1)["operations"] > before


def test_the_command_through_the_kernel(two_devices, tmp_path):
    network = copy_network((1, 1, HEIGHT, WIDTH), atom=8)
    two_devices.sh(f"cd {tmp_path}; nvdla_runtime --loadable {network} --rawdump "
                   f"--image {save('a.pgm', GREY)}")
    values = [int(word) for word in (tmp_path / "output.dimg").read_text().split()]
    assert values == [int(sample * 127 / 255 + 0.5) for sample in GREY.ravel().tolist()]
