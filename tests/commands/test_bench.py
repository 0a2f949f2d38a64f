# SPDX-License-Identifier: MIT
"""`nvdla bench` on the model. Nothing here depends on how fast this machine is."""

import csv
import io
import json
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from commands.networks import copy_network

# Any three windows agree, and any machine finishes them.
AGREEABLE = ("--measurement-mode", "count_windows", "--measurement-request-count", 5, "-p", 1,
             "--stability-percentage", 1000000)
BRIEF = ("--request-count", 4)
SLOW = ("--device", "sim:nv_full,fault=slow:5")


@pytest.fixture
def network():
    return copy_network((1, 32, 2, 2))


@pytest.fixture
def report(nvdla, network):
    return lambda *arguments: json.loads(nvdla("bench", network, "--json", *arguments).stdout)


def test_table_has_a_row_for_each_level_and_owns_up_to_estimates(nvdla, network):
    text = nvdla("bench", "-m", network, "--concurrency-range", "1:5:2", "--percentile", 85,
                 *AGREEABLE).stdout
    assert "hardware times are the model's estimates" in text
    heading, *rows = [line.split() for line in text.splitlines()[-4:]]
    assert heading == ("concurrency infer/s mean p50 p90 p95 p99 p85 | "
                       "delay queue hardware CPU other").split()
    assert [(row[0], len(row)) for row in rows] == [(load, len(heading)) for load in "135"]


def test_json_and_csv_hold_the_same_figures(report):
    document = report("--concurrency-range", "1:2", "-f", "out.csv", *SLOW, *AGREEABLE)
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (document["version"], document["outcome"]) == (1, "success")
    assert document["hardware_is_estimate"] is True
    assert [level["load"] for level in document["levels"]] == [1, 2]
    for level, row in zip(document["levels"], rows, strict=True):
        assert (row["version"], row["verdict"], level["windows"]) == ("1", "stable", 3)
        assert int(row["requests"]) == level["requests"] >= 15
        assert level["split_ms"].pop("other") is None and row["other_ms"] == ""
        assert level["split_ms"]["hardware"] == pytest.approx(5, abs=0.1)
        for name, value in (level["latency_ms"] | level["split_ms"]).items():
            assert float(row[f"{name}_ms"]) == pytest.approx(value, abs=1e-5)


def test_defaults_are_perf_analyzers(report):
    settings = report(*BRIEF)["settings"]
    assert settings.items() >= {"measurement_mode": "time_windows", "max_trials": 10,
                                "measurement_interval_ms": 5000, "stability_percentage": 10,
                                "percentile": None, "input": "random"}.items()
    settings = report("--measurement-mode=count_windows", *BRIEF)["settings"]
    assert settings["measurement_request_count"] == 50
    assert settings["measurement_interval_ms"] == 1000


def test_cpu_operations_are_timed_apart(nvdla, build):
    subprocess.run([build / "tests/write-samples"], check=True)
    result = nvdla("bench", "mixed.nvdla", "-d", "sim:nv_small", "--json", *BRIEF)
    split = json.loads(result.stdout)["levels"][0]["split_ms"]
    assert split["cpu"] > 0 and split["hardware"] > 0


def test_devices_take_turns(report):
    document = report("-d", "sim:nv_full", "-d", "sim:nv_full,seed=2", "--request-count", 10)
    assert document["levels"][0]["requests_per_device"] == [5, 5]


def test_the_limit_of_concurrency_can_be_reached(report):
    document = report("-d", "sim:nv_full", "-d", "sim:nv_full", "--concurrency-range", 256,
                      "--request-count", 600)
    assert document["levels"][0]["requests"] == 600


def test_threshold(report):
    within = report("--concurrency-range", "1:9", "--binary-search", "-l", 3600000, *BRIEF)
    assert ([level["load"] for level in within["levels"]], within["best_load"]) == ([1, 9], 9)
    beyond = report("--concurrency-range", "1:0", "--latency-threshold", 4, *SLOW, *BRIEF)
    assert (len(beyond["levels"]), beyond["best_load"]) == (1, None)


@pytest.mark.parametrize("distribution", ["constant", "poisson"])
def test_late_requests_bring_a_warning_and_count_in_the_latency(nvdla, network, distribution):
    result = nvdla("bench", network, "--request-rate-range", 1e6, "--request-distribution",
                   distribution, "--max-threads", 1, "--json", *SLOW, *BRIEF)
    assert re.search(r"warning: .* [34] of 4 requests .* sent late", result.stderr)
    assert json.loads(result.stdout)["levels"][0]["latency_ms"]["max"] > 19


def test_inputs(report, fails, network):
    np.save("x.npy", np.zeros((1, 32, 2, 2), np.int8))
    assert report("--input-data", "zero", *BRIEF)["settings"]["input"] == "zero"
    assert report("--input-data", "x.npy", *BRIEF)["settings"]["input"] == "files"
    fails("bench", network, "-i", "x.npy", "-i", "x.npy", saying="2 runs", status=99)
    Path("short.bin").write_bytes(b"abc")
    fails("bench", network, "-i", "short.bin", saying="3 bytes", status=99)


def test_names_stay_text(nvdla, network):
    name = '=1+1,"a"\n\x1b[2J\udcff.nvdla'
    Path(network).rename(name)
    assert "\x1b" not in nvdla("bench", name, *BRIEF).stdout
    (row,) = csv.DictReader(io.StringIO(nvdla("bench", name, "--csv", *BRIEF).stdout))
    assert row["loadable"] == r"""'=1+1,"a"\x0a\x1b[2J\xff.nvdla"""
    document = json.loads(nvdla("bench", name, "--json", *BRIEF).stdout)
    assert document["loadable"] == name.replace("\udcff", r"\xff")


def test_version(nvdla):
    assert re.fullmatch(r"nvdla \d+\.\d+\.\d+ \(commit \w+\)\n", nvdla("bench", "--version").stdout)


def test_status_2_still_reports_the_level(nvdla, network):
    result = nvdla("bench", network, "--request-rate-range", "10000:20000:10000", "--json",
                   "--max-trials", 4, *SLOW, *AGREEABLE[:-2], "-s", 1, check=False)
    assert result.returncode == 2
    assert "no stable measurement at request rate 10000" in result.stderr
    (level,) = json.loads(result.stdout)["levels"]
    assert (level["verdict"], level["windows"]) == ("unstable", 4)


@pytest.mark.parametrize("options, saying", [
    ("--nonsense", "unknown option"),
    ("--max-trials", "needs a value"),
    ("--max-trials 0", "from 1 to 10000"),
    ("--concurrency-range 0", "whole numbers"),
    ("--concurrency-range 1.5", "whole numbers"),
    ("--concurrency-range 1:4:0", "whole numbers"),
    ("--concurrency-range 1:2:3:4", "START[:END[:STEP]]"),
    ("--concurrency-range 4:2", "below its start"),
    ("--concurrency-range 1:129", "up to 128"),
    ("--concurrency-range 1:0", "needs --latency-threshold"),
    ("--concurrency-range 1:4 --binary-search", "needs --latency-threshold"),
    ("--binary-search -l 5", "END above"),
    ("--request-rate-range nan", "rates from"),
    ("--request-rate-range 1:2000", "1000 levels"),
    ("--request-rate-range 1 --concurrency-range 1", "not both"),
    ("--request-distribution normal", "constant or poisson"),
    ("--measurement-mode windows", "time_windows or count_windows"),
    ("--percentile 101", "from 1 to 100"),
    ("--stability-percentage -1", "from 0"),
    ("--scale x", "--scale takes"),
    ("--csv --json", "cannot share"),
    ("-d all -d 0", "no other"),
    ("-d 0 " * 17, "at most 16"),
    ("other.nvdla", "second loadable"),
])
def test_status_3(fails, network, options, saying):
    fails("bench", network, *options.split(), saying=saying, status=3)


def test_status_3_protects_the_loadable(fails, network):
    fails("bench", saying="no loadable", status=3)
    fails("bench", network, "-f", f"./{network}", saying="would replace", status=3)


def test_status_99(fails, network, build):
    fails("bench", "absent.nvdla", saying="absent.nvdla", status=99)
    fails("bench", network, "-d", "sim:nv_huge", saying="nv_huge", status=99)
    fails("bench", network, "-d", "sim:nv_full", "-d", "sim:nv_small", saying="on sim:nv_small",
          status=99)
    fails("bench", network, "-f", "absent/out.csv", saying="absent/out.csv", status=99)
    with open("/dev/full", "w") as full:
        result = subprocess.run([build / "bin/nvdla", "bench", network, "--request-count=1"],
                                stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 99 and b"standard output" in result.stderr


def test_a_failed_request_ends_the_sweep_and_loses_nothing(nvdla, network):
    def failing_at(operation):
        result = nvdla("bench", network, "-d", f"sim:nv_full,fault=stuck-engine@{operation}",
                       "--concurrency-range", "1:3", "-f", "out.csv", *BRIEF, check=False)
        assert result.returncode == 99 and "nvdla: sim:nv_full: " in result.stderr
        return [row["verdict"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())]

    assert failing_at(6) == ["counted", "failed"]
    assert failing_at(1) == ["counted", "failed"]  # the older file


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_reports_what_was_measured(build, network, number):
    command = [build / "bin/nvdla", "bench", network, "--json", "-v", "-s", 0, "-r", 10000, *SLOW,
               *AGREEABLE[:-2]]
    with subprocess.Popen(map(str, command), text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        assert any("infer/s" in line for line in process.stderr)
        process.send_signal(number)
        process.send_signal(number)  # as timeout(1) does
        document = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, document["outcome"]) == (99, "interrupted")
    assert document["levels"][0]["requests"] >= 5
