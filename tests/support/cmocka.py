# SPDX-License-Identifier: MIT
"""Reports each test of the cmocka programs in tests/unit on its own."""

import functools
import re
import subprocess

import pytest

from vplib.host import BUILD, TOP

TIMEOUT_S = 600
RESULT = re.compile(r"^\[ RUN      \] ([^\n]+)\n(.*?)\[ +(OK|FAILED|SKIPPED) +\] \1$", re.M | re.S)


def test_names(source):
    """The tests that a cmocka source file lists by name."""
    text = re.sub(r"^#define(.*\\\n)*.*", "", source.read_text(), flags=re.M)
    return list(dict.fromkeys(re.findall(r"\bcmocka_unit_test\w*\(\s*(\w+)\s*[,)]", text)))


def check(name, output):
    """Passes, fails or skips as the test did in a program's output, which includes stderr."""
    results = [(verdict, text) for test, text, verdict in RESULT.findall(output) if test == name]
    if not results:
        pytest.fail(f"{name} did not finish:\n{output[-4000:]}", pytrace=False)
    for verdict, text in results:
        if verdict == "FAILED":
            pytest.fail(text, pytrace=False)
    if all(verdict == "SKIPPED" for verdict, _ in results):
        pytest.skip(results[0][1].strip() or "the test skipped itself")


class Program(pytest.File):
    def collect(self):
        for name in test_names(self.path):
            yield Test.from_parent(self, name=name)
        yield Status.from_parent(self, name="exit_status")

    @functools.cached_property
    def result(self):
        program = BUILD / self.path.relative_to(TOP).with_suffix("")
        return subprocess.run(["stdbuf", "-oL", program], cwd=TOP, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace",
                              timeout=TIMEOUT_S)


class Test(pytest.Item):
    def reportinfo(self):
        return self.path, 0, self.name

    def runtest(self):
        check(self.name, self.parent.result.stdout)


class Status(Test):
    """Covers what has no name in the source: tests made from tables, and a crash on the way out."""

    def runtest(self):
        result = self.parent.result
        if result.returncode or not RESULT.search(result.stdout):
            pytest.fail(f"status {result.returncode}:\n{result.stdout[-4000:]}", pytrace=False)


def pytest_collect_file(file_path, parent):
    if file_path.parent == TOP / "tests/unit" and file_path.match("test_*.c"):
        return Program.from_parent(parent, path=file_path)
    return None
