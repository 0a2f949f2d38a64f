# SPDX-License-Identifier: MIT
"""`nvdla bench` in the platform, through the kernel: one boot, with two devices."""

import json
import subprocess

import pytest

from vplib.spec import Device

WINDOWS = ("--measurement-mode", "count_windows", "--measurement-request-count", 8, "-p", 1)


@pytest.fixture
def board(boot):
    guest = boot(Device(), Device(), parameters=("timeout_ms=1000",))
    yield guest
    guest.model("fault=none")


@pytest.fixture
def bench(board, build, tmp_path):
    subprocess.run([build / "tests/write-samples"], check=True)

    def run(name, *arguments, status=0):
        result = board.run("nvdla", "bench", tmp_path / name, "--json", *arguments, check=False)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout or "null"), result.stderr

    return run


def test_status_0_on_all_devices(bench):
    document, _ = bench("mixed.nvdla", "--device", "all", "--concurrency-range", "1:4:3", *WINDOWS,
                        "--stability-percentage", 1000000, "--warmup-request-count", 2)
    assert document["hardware_is_estimate"] is False
    assert len({device["name"] for device in document["devices"]}) == 2
    assert [level["verdict"] for level in document["levels"]] == ["stable"] * 2
    for level in document["levels"]:
        assert min(level["requests_per_device"]) > 0
        assert min(level["split_ms"].values()) > 0
        assert sum(level["split_ms"].values()) == pytest.approx(level["latency_ms"]["mean"])


def test_the_driver_takes_the_most_requests_in_flight(bench):
    document, _ = bench("chain.nvdla", "--concurrency-range", 128, "--request-count", 160)
    assert document["levels"][0]["requests"] == 160


def test_status_2_beyond_what_the_device_can_do(bench, board):
    board.model("fault=slow:1")
    document, errors = bench("chain.nvdla", "--request-rate-range", 100000, "--max-trials", 3,
                             "--stability-percentage", 1, *WINDOWS, status=2)
    assert document["outcome"] == "unstable"
    assert "sent late" in errors and "no stable measurement" in errors


def test_status_3(bench):
    assert "up to 128" in bench("chain.nvdla", "--concurrency-range", 129, status=3)[1]


def test_status_99_for_a_device_that_hangs(bench, board):
    board.model("fault=stuck-engine@9")
    document, errors = bench("chain.nvdla", status=99)
    assert (document["outcome"], document["levels"][0]["requests"]) == ("failed", 2)
    assert document["devices"][0]["name"] in errors
    assert board.log()
