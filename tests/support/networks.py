# SPDX-License-Identifier: MIT
"""Runs recorded networks in a guest and checks their results."""

import json
import shlex
import tempfile
from pathlib import Path

from reference.cases import load_case

LENETS = {
    "nv_small": "lenet-mnist.nv_small.int8",
    "nv_large": "lenet-mnist.nv_large.int8",
    "nv_full": "lenet-mnist.nv_full.fp16",
}


def lenet(test_data, config="nv_small"):
    return load_case(test_data, LENETS[config])


def devices(guest):
    """What `nvdla devices` lists."""
    return json.loads(guest.run("nvdla", "devices", "--json").stdout)["devices"]


def check_run(guest, run, device=0):
    with tempfile.TemporaryDirectory() as results:
        result = guest.run("nvdla", *run.arguments(str(device), Path(results)), check=False)
        run.check(str(device), Path(results), result.returncode, result.stderr)


def check_lenet(guest, test_data, device=0, config=None):
    check_run(guest, lenet(test_data, config or guest.spec.devices[device].config).runs[0], device)


class Stream:
    """A shell command that takes a case's inputs in turn, `count` in all, through one load."""

    def __init__(self, guest, case, count, device=0, images=False):
        self._guest = guest
        self.runs = [case.runs[number % len(case.runs)] for number in range(count)]
        # The guest's own memory is much quicker than the host's files.
        self._folder = guest.run("mktemp", "-d", "/run/XXXXXX").stdout.strip()
        copies = {}
        for run in case.runs:
            source = case.folder / run.facts["image"] if images else run.inputs[0]
            copies[run.name] = f"{self._folder}/{run.name}{source.suffix}"
            guest.run("cp", source, copies[run.name])
        self.command = shlex.join([
            "nvdla", "run", str(case.loadable), "--device", str(device), "--json", "--top", "1",
            "--output", f"{self._folder}/{{n}}.out", *(copies[run.name] for run in self.runs)])

    def check(self):
        script = f"cd {self._folder}; cat $(ls *.out | sort -n); rm -r {self._folder}"
        outputs = self._guest.sh(script, text=False).stdout
        assert outputs == b"".join(run.outputs[0].read_bytes() for run in self.runs)
