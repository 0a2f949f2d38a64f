# SPDX-License-Identifier: MIT
"""Ends the output with one line, `N passed, N failed[, N skipped]`."""

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    required = item.config.getoption("require_reference") and item.get_closest_marker("reference")
    if required and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]}, but the reference cases are required"


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput") or config.option.collectonly:
        return

    def tests(*outcomes):
        return {report.nodeid for name in outcomes for report in reporter.stats.get(name, ())}

    failed = tests("failed", "error")
    skipped = tests("skipped", "xfailed") - failed
    line = f"{len(tests('passed', 'xpassed') - failed)} passed, {len(failed)} failed"
    print(line + (f", {len(skipped)} skipped" if skipped else ""), flush=True)
