# SPDX-License-Identifier: MIT
"""Gives each harness in tests/fuzz a short run with a fixed seed.

Beside fuzz_NAME.c may stand fuzz_NAME.dict, and fuzz_NAME.py with any of write_seeds(folder),
RUNS and FLAGS.
"""

import os
import runpy
import subprocess
import tempfile
from pathlib import Path

import pytest

from vplib import build
from vplib.host import BUILD, TOP

RUNS = 5000
FINDINGS = BUILD / "fuzz/findings"


def pytest_addoption(parser):
    parser.addoption("--fuzz-runs", type=int, help="inputs for each fuzzer, for a long run")


class Harness(pytest.File):
    def collect(self):
        yield Run.from_parent(self, name="seeded_run")


class Run(pytest.Item):
    def reportinfo(self):
        return self.path, 0, self.name

    def runtest(self):
        build.make(BUILD, ["fuzzers"], {}, "the fuzzers")
        script, words = self.path.with_suffix(".py"), self.path.with_suffix(".dict")
        settings = runpy.run_path(str(script)) if script.exists() else {}
        runs = self.config.getoption("fuzz_runs") or settings.get("RUNS", RUNS)
        FINDINGS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as corpus:
            if "write_seeds" in settings:
                settings["write_seeds"](Path(corpus))
            result = subprocess.run(
                [BUILD / "fuzz/tests/fuzz" / self.path.stem, "-seed=1", f"-runs={runs}",
                 "-timeout=120", f"-artifact_prefix={FINDINGS}/{self.path.stem}-",
                 *([f"-dict={words}"] if words.exists() else []), *settings.get("FLAGS", ()),
                 corpus],
                cwd=TOP, env={**os.environ, "UBSAN_OPTIONS": "print_stacktrace=1"},
                capture_output=True, text=True, errors="replace")
        if result.returncode or "\nDone " not in result.stderr:
            pytest.fail(result.stderr[-8000:], pytrace=False)


def pytest_collect_file(file_path, parent):
    if file_path.parent == TOP / "tests/fuzz" and file_path.match("fuzz_*.c"):
        return Harness.from_parent(parent, path=file_path)
    return None
