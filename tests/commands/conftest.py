# SPDX-License-Identifier: MIT
"""Tests of commands work in their own folder, with files named as a user would name them."""

import json

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NVDLA_DEVICE", "sim:nv_full")


@pytest.fixture
def fails(nvdla):
    """Runs a command that must give one clear line with each of `saying`, and returns it."""
    def run(*arguments, saying, status=1):
        result = nvdla(*arguments, check=False)
        assert result.returncode == status, result.stderr
        assert result.stderr.startswith("nvdla: ") and result.stderr.count("\n") == 1
        for words in [saying] if isinstance(saying, str) else saying:
            assert words in result.stderr
        return result

    return run


@pytest.fixture
def through(nvdla):
    """What comes out of a network with one output, as an array."""
    def run(network, *arguments):
        nvdla("run", network, *arguments, "--output", "out.npy")
        return np.load("out.npy")

    return run


@pytest.fixture
def profile(nvdla):
    """What `nvdla profile` reports, from its JSON."""
    return lambda *arguments: json.loads(nvdla("profile", *arguments, "--json").stdout)
