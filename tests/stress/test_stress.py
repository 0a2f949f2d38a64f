# SPDX-License-Identifier: MIT
"""Eight processes on two CPUs and two devices, while faults are injected and processes killed."""

import pytest

from vplib.spec import MIB, Device

EXPECTED_LINES = ("no progress for", "is stuck", "did not arrive")


@pytest.mark.parametrize("jobs, rounds",
                         [(3_500, 3), pytest.param(100_000, 10, marks=pytest.mark.large)])
def test_stress(boot, jobs, rounds):
    guest = boot(Device("nv_small"), Device("nv_full"), cpus=2, parameters=("timeout_ms=1000",),
                 private=True)
    guest.log()
    output = guest.sh(f"{guest.build}/tests/stress {jobs} {rounds} $NVDLA_VP_CONTROL",
                      timeout=300 + jobs // 25).stdout
    print(output)
    totals = [{name: int(value) for name, value in (word.split("=") for word in line.split())}
              for line in output.splitlines()]
    last = totals[-1]
    assert last["right"] >= jobs and last["kills"] and last["faults"] >= 7
    assert 0 < last["failed"] <= last["fatal_faults"]
    assert [line for line in guest.log() if not any(text in line for text in EXPECTED_LINES)] == []
    # A sanitised kernel holds freed memory back; there kmemleak looks for leaks.
    if guest.spec.kernel != "debug":
        assert totals[0]["spare"] - last["spare"] < 2 * MIB
