# SPDX-License-Identifier: MIT
"""What must hold for any report of `nvdla profile --json`."""

STAGES = ["load", "input queue", "decode", "convert", "input copy", "submit", "queue wait",
          "hardware", "CPU operations", "output copy"]
ENGINES = ["bdma", "conv", "sdp", "pdp", "cdp", "rubik"]


def covered(intervals):
    """How much time lies in at least one of the intervals."""
    moments = sorted({moment for interval in intervals for moment in interval})
    return sum(to - start for start, to in zip(moments, moments[1:])
               if any(a <= start and to <= b for a, b in intervals))


def check_times_add_up(report):
    summary, layers = report["summary"], report["layers"]
    hardware = [layer for layer in layers if layer["engine"] != "cpu"]
    jobs = [(s["start_ns"], s["end_ns"]) for s in report["stages"] if s["name"] == "hardware"]
    at_work = [(layer["enabled_ns"], layer["completed_ns"]) for layer in hardware]

    assert sum(layer["time_ns"] for layer in hardware) == covered(at_work) == summary["working_ns"]
    assert covered(jobs + at_work) == covered(jobs) == summary["hardware_ns"]
    assert sum(layer["time_ns"] for layer in layers) == summary["working_ns"] + summary["cpu_ns"]
    assert sum(layer["time_ns"] + layer["gap_ns"] for layer in layers) == max(
        layer["completed_ns"] for layer in layers) == summary["total_ns"] - summary["tail_ns"]
    parts = [summary[f"{part}_ns"] for part in ("hardware", "cpu", "queue", "other")]
    assert sum(parts) == summary["total_ns"] and min(*parts, summary["tail_ns"]) >= 0
    for layer in layers:
        moments = [layer[f"{m}_ns"] for m in ("programmed", "enabled", "started", "completed")]
        assert moments == sorted(moments)
        assert 0 <= layer["time_ns"] <= layer["busy_ns"] == moments[3] - moments[2]


def counted(report):
    """Every value but 0, by the layer's index and the event."""
    return {(layer["index"], event): value for layer in report["layers"]
            for event, value in layer["counters"].items() if value}
