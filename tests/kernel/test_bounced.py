# SPDX-License-Identifier: MIT
"""Tests that are harder on a board with bounce buffers, and a region that the kernel manages."""

from dataclasses import replace
from pathlib import Path

import pytest

from kernel.test_kernel import BOARD, run_test
from support import cmocka
from vplib.spec import MIB, Device, Region

BOUNCED = replace(BOARD, bootargs=("swiotlb=force",),
                  devices=(*BOARD.devices[:2], Device(region=Region("cma", size=16 * MIB))))


@pytest.mark.parametrize("name", cmocka.test_names(Path(__file__).with_name("guest_imports.c")))
def test_imports(boot, name):
    run_test(boot(spec=BOUNCED), "guest_imports", name)


def test_a_full_reusable_region(boot):
    guest = boot(spec=BOUNCED)
    run_test(guest, "guest_bounds", "buffers_never_come_from_outside_the_region")
    assert [line for line in guest.log() if line.startswith("NVDLA ")] == []
