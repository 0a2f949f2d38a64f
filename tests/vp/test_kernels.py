# SPDX-License-Identifier: MIT
"""The whole way from insmod to the dumps and rmmod, on each supported kernel."""

import json
import re

import pytest

from reference.cases import load_case
from support.networks import Stream, check_lenet
from vplib.spec import Device, Slot

pytestmark = pytest.mark.early

DEBUGFS = "/sys/kernel/debug/dri/128"
CDMA_POINTER = Slot(0).registers + 0x3004


@pytest.fixture
def boot_on(boot, pytestconfig):
    """With no reset line. A run on the debug kernel has that one stand in for all."""
    debug = pytestconfig.getoption("kernel") == "debug"
    return lambda kernel: boot(Device(reset=False), kernel="debug" if debug else kernel)


@pytest.mark.parametrize("kernel", ["5.10", "6.1", "6.12", "newest"])
def test_example(kernel, boot_on, tmp_path):
    guest = boot_on(kernel)
    result = guest.run("nvdla-example", tmp_path / "edges.ppm")
    assert re.search(r"^0 of \d+ values differ", result.stdout, re.M)
    assert (tmp_path / "edges.ppm").read_bytes().startswith(b"P6")
    assert guest.log() == []


@pytest.mark.parametrize("kernel", ["5.10", "newest"])
def test_lenet(kernel, test_data, boot_on):
    check_lenet(boot_on(kernel), test_data)


@pytest.mark.parametrize("name", ["lenet-mnist", "resnet18-cifar10"])
@pytest.mark.parametrize("kernel", ["6.1", "6.12"])
def test_a_hundred_images_on_one_load(kernel, name, test_data, boot_on):
    guest = boot_on(kernel)
    case = load_case(test_data, f"{name}.nv_small.int8")
    stream = Stream(guest, case, 100, images=True)

    report = json.loads(guest.sh(stream.command).stdout)

    stream.check()
    classes = [run["outputs"][0]["top"][0][0]["class"] for run in report["runs"]]
    assert classes == [run.facts["expected_class"] for run in stream.runs]
    for engine in ("CONV", "SDP", "PDP"):
        dump = guest.run("cat", f"{DEBUGFS}/{engine.lower()}").stdout
        layers = re.findall(rf"^operation \d+ \({engine}\)", dump, re.M)
        assert len(layers) == case.facts["ops"][engine]
    assert guest.log() == []


@pytest.mark.parametrize("kernel", ["6.1", "6.12"])
def test_reloading_with_the_group_pointers_turned(kernel, test_data, boot_on):
    guest = boot_on(kernel)
    # The example has one operation on each engine.
    for _ in range(2):
        guest.run("nvdla-example", "/run/edges.ppm")
        guest.unload()
        assert guest.log() == []
        next_group = int(guest.run("devmem", hex(CDMA_POINTER)).stdout, 16) >> 16
        guest.load()
        assert [line for line in guest.log() if "Initialized" not in line] == []
        if next_group == 1:
            break
    assert next_group == 1

    check_lenet(guest, test_data)
    assert guest.counts()["resets"] == 0
