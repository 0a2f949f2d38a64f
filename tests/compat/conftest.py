# SPDX-License-Identifier: MIT
"""Each test works in its own folder, since nvdla_runtime writes into the current one."""

import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NVDLA_DEVICE", "sim:nv_full")


@pytest.fixture
def runtime(build):
    def run(*arguments, check=True):
        result = subprocess.run([build / "bin/nvdla_runtime", *map(str, arguments)],
                                capture_output=True, text=True, timeout=300)
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
