# SPDX-License-Identifier: MIT
"""Each allocation of probe and of every ioctl that allocates fails in turn."""

from pathlib import Path

import pytest

from kernel.test_kernel import BOARD
from support import cmocka

pytestmark = [pytest.mark.debug, pytest.mark.early]

# By default, the injectors spare allocations that may sleep, and single pages.
INJECT_EVERYWHERE = """
    cd /sys/kernel/debug
    echo N | tee failslab/ignore-gfp-wait failslab/cache-filter fail_page_alloc/ignore-gfp-*
    echo 0 | tee fail_page_alloc/min-order fail*/verbose
"""


@pytest.mark.parametrize("name", cmocka.test_names(Path(__file__).with_name("allocations.c")))
def test_each_allocation_fails(boot, name):
    guest = boot(spec=BOARD)
    guest.sh(INJECT_EVERYWHERE)
    guest.log()
    output = guest.run(guest.build / "tests/allocations", name, check=False).stdout
    lines = guest.log()
    print(output, *dict.fromkeys(lines), sep="\n")
    cmocka.check(name, output)
    if not name.startswith("probe"):
        assert [line for line in lines if line.startswith("NVDLA ")] == []
