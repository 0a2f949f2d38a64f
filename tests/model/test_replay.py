# SPDX-License-Identifier: MIT
"""The model alone, under the register accesses that NVIDIA's firmware was recorded making."""

import subprocess

import pytest


@pytest.mark.parametrize("cases", ["mode-*", "nvidia-[BCPRS]*"])
def test_recorded_logs_give_the_recorded_outputs(top, build, test_data, cases):
    command = [top / "tests/replay/replay.py", "--player", build / "tests/model-replay"]
    result = subprocess.run([*command, *sorted((test_data / "networks").glob(cases))],
                            capture_output=True, text=True, timeout=600, check=False)
    lines = result.stdout.splitlines()
    assert result.returncode == 0, result.stdout + result.stderr
    assert any(line.startswith("pass") for line in lines)
    # NVIDIA's firmware is known to load a LUT while a group is enabled.
    assert [line for line in lines if "violation" in line and "S_LUT" not in line] == []
