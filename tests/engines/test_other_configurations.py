# SPDX-License-Identifier: MIT
"""On hardware that it was not made for, a loadable is refused with the reason, or does no harm."""

import re

import pytest

from reference.cases import case_names, load_case

ATOM_SIZES = {
    "nv_small": 8, "nv_small_256": 8, "nv_small_256_full": 8, "nv_medium_512": 16,
    "nv_medium_1024_full": 32, "nv_large": 32, "nv_full": 32,
}


@pytest.mark.parametrize("name", case_names())
def test_refused_or_harmless(name, test_data, nvdla, tmp_path):
    case = load_case(test_data, name)
    run = case.runs[0] if case.runs else None
    for config in sorted(ATOM_SIZES.keys() - {case.config}):
        log = tmp_path / f"{config}.txt"
        arguments = ["run", case.loadable, "--device", f"sim:{config}", "--registers", log]
        for path in run.inputs if run else ():
            arguments += ["--input", path]
        for path in run.outputs if run else ():
            arguments += ["--output", tmp_path / path.name]
        result = nvdla(*arguments, check=False)

        if result.returncode:
            assert result.returncode == 1, result.stderr
            assert not log.exists() or not re.search("^T ", log.read_text(), re.MULTILINE)
            assert case.expect == "refusal" or f"this {config} " in result.stderr, result.stderr
        elif ATOM_SIZES[config] == ATOM_SIZES[case.config]:
            # The model has found no fault, and the data is laid out alike.
            run.check("no registers", tmp_path, result.returncode, result.stderr)
