# SPDX-License-Identifier: MIT
"""Every recorded network gives the same result through the kernel as on the model alone."""

import pytest

from reference.cases import case_names, load_case
from support.networks import check_run
from vplib.spec import MIB, Device

pytestmark = pytest.mark.early

CONFIGS = ("nv_small", "nv_large", "nv_full")
DEVICES = [Device(config, sram=0 if config == "nv_small" else 8 * MIB, model="seed=1,dirty")
           for config in CONFIGS]
LARGEST = ("resnet50.nv_full.fp16", "resnet50.nv_full.int8", "googlenet.nv_full.fp16")


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.large)
                                  if name in LARGEST else name for name in case_names()])
def test_case(name, test_data, boot):
    guest = boot(*DEVICES)
    case = load_case(test_data, name)
    device = CONFIGS.index(case.config)
    before = guest.counts(device) if case.expect == "refusal" else None
    for run in case.runs:
        check_run(guest, run, device)
    if before:
        assert guest.counts(device)["operations"] == before["operations"]
    else:
        assert guest.log() == []
