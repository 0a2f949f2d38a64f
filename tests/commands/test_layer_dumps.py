# SPDX-License-Identifier: MIT
"""`nvdla run --dump-layers` and `nvdla compare`."""

import os

import numpy as np
import pytest

from commands.networks import adding_network
from commands.pictures import write

VALUES = np.arange(-60, 60, dtype=np.int8).reshape(1, 10, 3, 4)


@pytest.fixture
def dump(nvdla):
    def run(folder, addends, *options):
        np.save("in.npy", VALUES)
        nvdla("run", adding_network(VALUES.shape, addends), "in.npy", "--dump-layers", folder,
              *options)
        return folder

    return run


def test_each_layer_is_kept_although_memory_is_reused(dump):
    dump("a", [1, 2, 3, 4, 5], "--output", "out.npy")
    assert (np.load("a/input0.npy") == VALUES).all()
    for index, total in enumerate([1, 3, 6, 10, 15]):
        assert (np.load(f"a/task0-op{index:04}-sdp.npy") == VALUES + total).all()
    assert (np.load("out.npy") == VALUES + 15).all()


def test_compare_names_the_first_layer_that_differs(nvdla, dump):
    a, b = dump("a", [1, 2, 3, 4]), dump("b", [1, 2, 5, 4])
    assert nvdla("compare", a, a).stdout == "no difference in 5 layers\n"
    result = nvdla("compare", a, b, check=False)
    assert result.returncode == 1
    assert result.stdout == ("first difference: task0-op0002-sdp.npy: 120 of 120 values, by up to "
                             "2; at [0, 0, 0, 0] they are -54 and -52\n")
    assert nvdla("compare", "--all", a, b, check=False).stdout.count("difference:") == 2
    nvdla("compare", "--tolerance", "2", a, b)


def test_names_label_the_files_without_spoiling_a_comparison(nvdla, fails, dump):
    names = write("names", "# layers\r\n0:1\t../conv 2\r\n0, conv1\r\n")
    named = dump("named", [1, 2], "--names", names)
    assert sorted(os.listdir(named)) == [
        "input0.npy", "task0-op0000-sdp.conv1.npy", "task0-op0001-sdp.___conv_2.npy"]
    assert "conv_2" in nvdla("compare", dump("plain", [1, 3]), named, check=False).stdout
    network = adding_network(VALUES.shape, [1])
    fails("inspect", network, "--names", write("names", "conv1\n"), saying="INDEX NAME")
    fails("inspect", network, "--names", write("names", "0 a\n0:0 b\n"), saying="two names")


def test_a_missing_layer_is_a_difference(fails, dump):
    fails("compare", dump("a", [1]), dump("b", [1, 2]), saying="op0001-sdp.npy is only in b")


def test_compare_files(nvdla, fails):
    a = np.zeros((2, 3, 4, 5), np.float16)
    a[0, 0, 0, :2] = np.nan, np.inf
    b = a.astype(np.float32)
    np.save("a.npy", a)
    np.save("same.npy", b)
    b[1, 2, 0, 3] = np.nan
    np.save("b.npy", b)
    np.save("turned.npy", a.T)
    nvdla("compare", "a.npy", "same.npy")
    assert "at [1, 2, 0, 3]" in nvdla("compare", "a.npy", "b.npy", "-t9", check=False).stdout
    assert "2x3x4x5 and 5x4x3x2" in nvdla("compare", "a.npy", "turned.npy", check=False).stdout
    fails("compare", "a.npy", write("c.npy", "text"), saying="c.npy", status=2)
    os.mkdir("empty")
    fails("compare", "empty", "empty", saying="no .npy files", status=2)
