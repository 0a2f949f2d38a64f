# SPDX-License-Identifier: MIT
"""What `nvdla run` tells its user."""

import json
import re
import time
from pathlib import Path

import numpy as np
import pytest

from commands.networks import adding_network, copy_network
from commands.pictures import write

SCORES = np.int8([3, -7, 90, 3, 120, 0])
LABELS = ["ant", "bee", "tabby, tabby cat", "dog", "élan", "fox"]
HOSTILE = '\x1b[2J"a"\n\u202e'


@pytest.fixture
def scored():
    np.save("in.npy", SCORES)
    return ["run", copy_network((1, 6, 1, 1)), "in.npy"]


def test_top_classes(nvdla, scored):
    result = nvdla(*scored)
    assert "int8 1x6x1x1" in result.stdout and not result.stderr
    assert re.findall(r"class (\d+): (\S+)", result.stdout) == [
        ("4", "120"), ("2", "90"), ("0", "3"), ("3", "3"), ("5", "0")]
    assert nvdla(*scored, "--top", "100").stdout.count("class") == 6
    assert nvdla(*scored, "--quiet").stdout == ""


@pytest.mark.parametrize("text", [
    "\n".join(LABELS).encode(),
    ("\r\n".join(LABELS) + "\r\n\r\n").encode("utf-8-sig"),
    "\r".join(LABELS).encode(),
    ("\n " + " \n\n\t".join(LABELS)).encode(),
    "\r\n".join(LABELS).encode("utf-16"),
], ids=["plain", "notepad", "cr", "spaces", "powershell"])
def test_labels(nvdla, scored, text):
    output = nvdla(*scored, "--labels", write("labels.txt", text), "--top", "3").stdout
    assert re.findall(r"class .*  (.*)", output) == ["élan", "tabby, tabby cat", "ant"]


def test_labels_must_match_the_classes(fails, scored):
    labels = write("labels.txt", "\n".join(["background", *LABELS]))
    fails(*scored, "--labels", labels, saying=["7 labels", "6 classes"])
    fails(*scored, "--labels", "in.npy", saying="not a text file")


def test_json(nvdla):
    np.save("in.npy", np.float16([[0.5, np.nan, 2], [-np.inf, 1, 0.25]]))
    report = json.loads(nvdla("run", copy_network((2, 3, 1, 1), "fp16"), "in.npy", "--json", "-k2",
                              "--labels", write("labels", "a\nb\nc\n"), "--repeat", "3").stdout)
    [run] = report["runs"]
    [output] = run["outputs"]
    assert report["version"] == 1 and report["device"] == "sim:nv_full"
    assert report["time"]["inferences"] == 3 and report["time"]["hardware_is_estimate"]
    assert run["inputs"] == ["in.npy"]
    assert (output["type"], output["shape"], output["max"]) == ("fp16", [2, 3, 1, 1], 2)
    assert output["top"] == [
        [{"class": 2, "value": 2, "label": "c"}, {"class": 0, "value": 0.5, "label": "a"}],
        [{"class": 1, "value": 1, "label": "b"}, {"class": 2, "value": 0.25, "label": "c"}]]


@pytest.mark.parametrize("value", [0, 12])
def test_constant_output_warns(nvdla, scored, value):
    np.save("in.npy", np.full(6, value))
    result = nvdla(*scored, "--json")
    assert f"is constant: all 6 values are {value}" in result.stderr
    assert json.loads(result.stdout)["runs"][0]["outputs"][0]["constant"]


def test_names_stay_text(nvdla, fails):
    network = copy_network((1, 6, 1, 1), name=HOSTILE)
    np.save(HOSTILE + ".npy", np.zeros(6))
    labels = write("labels", b"\x1b]0;x\x07\xff\n" * 6)
    run = ["run", network, HOSTILE + ".npy", "--labels", labels]
    results = [nvdla(*run), nvdla("inspect", network), fails("run", network, saying="", status=2)]
    for result in results:
        assert '\\x1b[2J"a"\\x0a' in result.stdout + result.stderr
        assert (result.stdout + result.stderr).replace("\n", "").isprintable()
    output = json.loads(nvdla(*run, "--json").stdout)["runs"][0]["outputs"][0]
    assert output["name"].startswith(HOSTILE)
    assert output["top"][0][0]["label"] == "\x1b]0;x\x07\\xff"


def test_slow_job_shows_progress_and_true_time(nvdla):
    np.save("in.npy", SCORES)
    start = time.monotonic()
    result = nvdla("run", adding_network((1, 6, 1, 1), [1] * 8), "in.npy", "--json",
                   "--device", "sim:nv_full,fault=slow:250")
    outside_ms = (time.monotonic() - start) * 1000
    assert re.search(r"inference 1 of 1, \d of 8 operations done", result.stderr)
    assert 2000 <= json.loads(result.stdout)["time"]["mean_ms"] <= outside_ms


def test_timeout(fails, scored):
    fails(*scored, "-d", "sim:nv_full,fault=slow:300", "--timeout", "0.01", saying="deadline")


def test_registers_are_logged(nvdla, fails, scored):
    nvdla(*scored, "--registers", "a,b.log")
    assert {line[0] for line in Path("a,b.log").read_text().splitlines()} == set("TAWRI")
    fails(*scored, "--device", "0", "--registers", "log", saying="sim:", status=2)


def test_truncated_or_foreign_loadable(fails, scored):
    whole = Path(scored[1]).read_bytes()
    for data in b"", whole[:len(whole) // 2], b'\n\x05LeNet\x1a\x04data' * 20:
        for command in "run", "inspect":
            fails(command, write("bad.nvdla", data), saying="bad.nvdla")
    fails("run", "missing.nvdla", saying=["missing.nvdla", "No such file"])


@pytest.mark.parametrize("device, saying", [
    ("/dev/dri/renderD999", "renderD999"), ("/dev/null", "/dev/null"), ("sim:nv_tiny", "nv_tiny"),
    ("99", "device"),
])
def test_missing_device(fails, scored, device, saying):
    fails(*scored, "--device", device, saying=saying)


@pytest.mark.parametrize("arguments, saying", [
    (["--frobnicate"], "--frobnicate"), (["-z"], "-z"), (["--output"], "needs a value"),
    (["--top", "0"], "--top"), (["--repeat", "-1"], "--repeat"), (["--order", "yuv"], "yuv"),
    (["--scale", "1/0"], "1/0"), (["--mean", "1;2"], "1;2"), (["--mean", "1,2,3,4,5"], "at most"),
    (["--timeout", "0"], "--timeout"),
])
def test_bad_option(fails, scored, arguments, saying):
    fails(*scored, *arguments, saying=[saying, "nvdla run --help"], status=2)
