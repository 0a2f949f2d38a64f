# SPDX-License-Identifier: MIT
"""`nvdla doctor` and `nvdla devices` through the kernel, on boards with one thing wrong."""

import json

import pytest

from vplib.spec import GIB, Device, Region

HEALTHY, UNWIRED, ASTRAY = range(3)


@pytest.fixture
def board(boot):
    return boot(Device("nv_full"), Device(model="fault=no-irq"),
                Device(region=Region("unlisted", base=2 * GIB)), parameters=("timeout_ms=1500",))


def last_check(guest, device=0):
    result = guest.run("nvdla", "doctor", "--json", "--device", device, check=False)
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["ok"] else 1)
    return report["checks"][-1]


def test_healthy_board(board):
    assert board.run("nvdla", "doctor", "--device", HEALTHY).stdout.count(" ok ") == 12
    devices = json.loads(board.run("nvdla", "devices", "--json").stdout)["devices"]
    assert [(device["index"], device["config"]) for device in devices] == [
        (0, "nv_full"), (1, "nv_small"), (2, "nv_small")]


def test_interrupt_is_not_connected(board):
    check = last_check(board, UNWIRED)
    assert (check["name"], check["result"]) == ("interrupt", "failed")
    board.log()


def test_device_cannot_reach_its_buffers(board):
    check = last_check(board, ASTRAY)
    assert check["name"] == "DMA" and "memory-region" in check["cause"]
    assert board.violations() and board.log()


def test_user_may_not_open_the_node(board):
    result = board.sh("chmod 600 /dev/dri/renderD*; "
                      "start-stop-daemon -S -c nobody -x $(which nvdla) -- doctor", check=False)
    assert "permissions  failed" in result.stdout and "group" in result.stdout


def test_no_such_device(board):
    assert "the last is 2" in last_check(board, 3)["detail"]


def test_module_is_not_loaded(board):
    board.unload()
    try:
        assert "modprobe" in last_check(board)["cause"]
    finally:
        board.load(*board.spec.parameters)


@pytest.mark.parametrize("device, seen", [
    (Device(interrupts=0), "has no interrupts property"),
    (Device(compatible="acme,my-nvdla-wrapper"), "(acme,my-nvdla-wrapper) has no driver bound"),
])
def test_node_is_not_bound(boot, device, seen):
    guest = boot(device, private=True)
    check = last_check(guest)
    assert check["name"] == "device tree" and seen in check["detail"]
    guest.log()
