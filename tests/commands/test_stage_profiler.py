# SPDX-License-Identifier: MIT
"""NVDLA_PROFILE in a program that knows nothing of it, and PROFILER_MODE=0."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from commands.profiles import STAGES

APPLICATION = r"""
#include <nvdla/profiler.h>
int main(void)
{
    int evaluated = 0;

    NVDLA_PROFILER_START("mine");
    NVDLA_PROFILER_START_INDEX("worker", 3 + 0 * evaluated++);
    NVDLA_PROFILER_DATA("depth", 41 + evaluated++);
    NVDLA_PROFILER_DATA_INDEX("depth", 3, evaluated++);
    NVDLA_PROFILER_STOP_INDEX("worker", 3);
    NVDLA_PROFILER_SPAN("earlier", 1000, 2000 + 0 * evaluated++);
    NVDLA_PROFILER_STOP("mine");
    return evaluated;
}
"""


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def events_in(path):
    return json.loads(Path(path).read_text())["traceEvents"][1:]


@pytest.fixture
def inference(build):
    output_of(build / "tests/write-samples")
    np.save("in.npy", np.ones((1, 16, 3, 4), np.int8))
    return ["run", "mixed.nvdla", "in.npy", "in.npy", "--device", "sim:nv_small"]


@pytest.fixture
def compile_application(top):
    Path("main.c").write_text(APPLICATION)
    return lambda *flags: output_of("gcc", "-Wall", "-Wextra", "-Werror", f"-I{top}/include",
                                    "main.c", *flags)


def test_a_run_has_all_ten_stages(nvdla, inference):
    nvdla(*inference, env={**os.environ, "NVDLA_PROFILE": "trace-%p.json"})
    [path] = Path().glob("trace-[0-9]*.json")
    starts, stops = (Counter(event["name"] for event in events_in(path) if event["ph"] in phases)
                     for phases in ("Bb", "Ee"))
    assert starts == stops and set(starts) == set(STAGES)


def test_a_trace_that_cannot_be_written_is_reported(nvdla, inference):
    result = nvdla(*inference, env={**os.environ, "NVDLA_PROFILE": "missing/trace.json"})
    assert "cannot write missing/trace.json" in result.stderr


def test_an_application_adds_its_own_events(compile_application, build):
    compile_application(f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lnvdla_runtime")
    subprocess.run("./a.out", env={})
    assert sorted(os.listdir()) == ["a.out", "main.c"]
    subprocess.run("./a.out", env={"NVDLA_PROFILE": "trace.json"})
    events = events_in("trace.json")
    assert [event["ph"] + event["name"] for event in events] == [
        "Bmine", "bworker[3]", "Cdepth", "Cdepth[3]", "eworker[3]", "bearlier", "eearlier", "Emine"]
    assert events[2]["args"] == {"value": 42}


def test_mode_0_needs_no_library_and_evaluates_nothing(compile_application):
    compile_application("-DPROFILER_MODE=0")
    assert subprocess.run("./a.out").returncode == 0


def test_mode_0_leaves_no_call_in_our_own_code(top, build, tmp_path):
    users = [path.relative_to(top).with_suffix(".o") for path in top.glob("umd/**/*.c")
             if "NVDLA_PROFILER_START(" in path.read_text()]
    objects = [tmp_path / "obj" / path for path in users]
    subprocess.run(["make", "-sC", top, f"BUILD={tmp_path}", "PROFILER_MODE=0", "WERROR=1",
                    "CFLAGS=-O0", *objects], check=True, env={"PATH": os.environ["PATH"]})
    assert "nvdla_profiler_record" in output_of("nm", *(build / "obj" / path for path in users))
    assert "nvdla_profiler_record" not in output_of("nm", *objects)
