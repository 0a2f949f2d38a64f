# SPDX-License-Identifier: MIT
"""Every recorded network meets its `expect` on the model, however the model is set up."""

import pytest

from reference.cases import case_names, load_case

ADDRESSES_OF_32_BITS = "nv_small"


def devices(case):
    """Each small case gets four set-ups. A large one gets the last, which combines them."""
    high = "" if case.config.startswith(ADDRESSES_OF_32_BITS) else ",high"
    options = ["", ",seed=1", ",seed=2,dirty", f",seed=3,dirty{high}"]
    return [f"sim:{case.config}{option}" for option in options[-1 if case.is_large else 0:]]


@pytest.mark.parametrize("name", case_names())
def test_case(name, test_data, nvdla, tmp_path):
    case = load_case(test_data, name)
    for number, device in enumerate(devices(case)):
        for run in case.runs if number == 0 else [case.runs[number % len(case.runs)]]:
            results = tmp_path / f"{run.name}-{number}"
            results.mkdir()
            arguments = run.arguments(device, results)
            print("nvdla", *arguments)
            result = nvdla(*arguments, check=False)
            run.check(device, results, result.returncode, result.stderr)
