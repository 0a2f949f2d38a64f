# SPDX-License-Identifier: MIT
"""A probe that fails names what is missing, and the module's parameters mend an old tree."""

import pytest

from support.networks import check_lenet, devices
from vplib.spec import GIB, KIB, MIB, Device, Region, Slot

# Each faulty node, and what the log must say about it.
FAULTS = {
    "no interrupt": (Device(interrupts=0), "interrupts:"),
    "tiny window": (Device(window=4 * KIB), "reg:"),
    "short window": (Device(window=32 * KIB), "reg:"),
    "unknown configuration": (Device(properties='nvidia,config = "nv_huge";'), "nv_huge"),
    "nothing to identify": (Device(compatible="xlnx,nvdla-1.0", model="rom=0"), "nvidia,config"),
    "dangling region": (Device(properties="memory-region = <0x7777>;"), "memory-region:"),
    "region out of reach": (Device(region=Region("no-map", 4 * GIB, 64 * MIB)), "memory-region:"),
    "dangling sram": (Device("nv_large", properties="sram = <0x7777>;"), "sram:"),
    "dangling reset": (Device(reset=False, properties="resets = <0x7777 0>;"), "resets:"),
}
UNKNOWN_NAME = Device("nv_large", "acme,accelerator", model="rom=0")
DEVICES = [*(device for device, _ in FAULTS.values()), UNKNOWN_NAME]
MENDED = ("compatible=acme,accelerator", "config=nv_large")


@pytest.fixture
def guest(boot):
    guest = boot(*DEVICES, load_module=False)
    yield guest
    guest.sh("[ ! -d /sys/module/opendla ] || rmmod opendla")
    guest.log()


def about(guest, index):
    return "\n".join(line for line in guest.log() if Slot(index).name in line)


def reason_for_no_device(guest, user="root"):
    result = guest.run("start-stop-daemon", "-S", "-c", user, "-x", "/usr/local/bin/nvdla", "--",
                       "devices", check=False)
    assert result.returncode == 1
    return result.stderr


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_probe_names_the_cause_and_leaves_no_node(fault, guest):
    guest.load()
    assert FAULTS[fault][1] in about(guest, list(FAULTS).index(fault))
    assert guest.sh("ls -d /dev/dri/render* /sys/class/drm/render*", check=False).stdout == ""


def test_the_command_says_whether_module_node_or_permission_is_missing(guest):
    assert "not loaded" in reason_for_no_device(guest)
    guest.load()
    assert "device tree" in reason_for_no_device(guest)
    guest.unload()
    guest.load(*MENDED)
    assert "permission" in reason_for_no_device(guest, "nobody")
    guest.log()


def test_parameters_name_an_unknown_node_and_its_configuration(test_data, guest):
    guest.load(*MENDED)
    guest.log()
    listed = devices(guest)
    assert listed[-1]["config"] == "nv_large"
    check_lenet(guest, test_data, len(listed) - 1, "nv_large")


@pytest.mark.parametrize("pool", ["lots", "64M@0x48000000"], ids=["no range", "system memory"])
def test_a_bad_pool_parameter_is_named(pool, guest):
    guest.load(*MENDED, f"pool={pool}")
    assert "pool:" in about(guest, len(DEVICES) - 1)
