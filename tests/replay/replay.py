#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Replays the register logs of reference cases on the model, and compares the outputs.

No part of the driver is involved, so this tells a fault of the model from one of the firmware.
The log of a case with a CPU task is played, but its outputs cannot be compared.
"""

import argparse
import json
import lzma
import struct
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

INTERFACE_DLA = 1
MEMORY_INPUT, MEMORY_OUTPUT = 4, 8


class Table:
    """A FlatBuffers table, whose fields go by their position in the schema."""

    def __init__(self, data: bytes, pointer: int = 0) -> None:
        self.data = data
        self.start = pointer + self.read("I", pointer)
        self.vtable = self.start - self.read("i", self.start)

    def read(self, kind: str, position: int) -> int:
        return int(struct.unpack_from("<" + kind, self.data, position)[0])

    def position(self, field: int) -> int:
        entry = 4 + 2 * field
        offset = self.read("H", self.vtable + entry) if entry < self.read("H", self.vtable) else 0
        return self.start + offset if offset else 0

    def number(self, field: int, kind: str) -> int:
        return self.read(kind, self.position(field)) if self.position(field) else 0

    def span(self, pointer: int, size: int) -> range:
        start = pointer + self.read("I", pointer) + 4 if pointer else 0
        return range(start, start + size * self.read("I", start - 4), size) if start else range(0)

    def bytes_at(self, pointer: int) -> bytes:
        span = self.span(pointer, 1)
        return self.data[span.start:span.stop]

    def numbers(self, field: int, kind: str) -> list[int]:
        span = self.span(self.position(field), struct.calcsize(kind))
        return [self.read(kind, at) for at in span]

    def tables(self, field: int) -> list["Table"]:
        return [Table(self.data, at) for at in self.span(self.position(field), 4)]

    def strings(self, field: int) -> list[bytes]:
        return [self.bytes_at(at) for at in self.span(self.position(field), 4)]


@dataclass
class Result:
    verdict: str  # "pass", "played" (nothing to compare), "wrong" or "hung"
    violations: Counter[str]
    messages: list[str]


def read_loadable(case: Path) -> Table:
    packed = case / "loadable.nvdla.xz"
    if packed.exists():
        return Table(lzma.decompress(packed.read_bytes()))
    return Table((case / "loadable.nvdla").read_bytes())


def memory_bases(loadable: Table, log: bytes) -> dict[int, int]:
    """Where the recording had each memory, by id."""
    tasks = [task for task in loadable.tables(1) if task.number(1, "I") == INTERFACE_DLA]
    addresses = {entry.number(0, "H"): entry for entry in loadable.tables(3)}
    bases, address_ids = {}, []
    for words in (line.split() for line in log.splitlines() if line[:1] in b"TA"):
        if words[0] == b"T":
            address_ids = tasks.pop(0).numbers(3, "H")
        else:
            entry = addresses[address_ids[int(words[1])]]
            bases[entry.number(1, "H")] = int(words[2], 16) - entry.number(2, "Q")
    return bases


def load(address: int, data: bytes) -> bytes:
    return b"L %x %x\n" % (address, len(data)) + data


def script(loadable: Table, run: Path) -> tuple[bytes, bytes]:
    """What to feed the player, and what it should answer."""
    log = (run / "registers.txt").read_bytes()
    bases = memory_bases(loadable, log)
    blobs = {blob.bytes_at(blob.position(0)): blob for blob in loadable.tables(5)}
    before, after, expected = [], [], []
    for memory in loadable.tables(2):
        base, flags = bases.get(memory.number(0, "H")), memory.number(2, "H")
        if base is None:
            continue
        for name, offset in zip(memory.strings(5), memory.numbers(6, "Q")):
            if name in blobs:
                before.append(load(base + offset, blobs[name].bytes_at(blobs[name].position(5))))
        tensor = run / f"{'in' if flags & MEMORY_INPUT else 'out'}put-{memory.number(7, 'H')}.bin"
        if flags & MEMORY_INPUT and tensor.exists():
            before.append(load(base, tensor.read_bytes()))
        elif flags & MEMORY_OUTPUT and tensor.exists():
            expected.append(tensor.read_bytes())
            after.append(b"D %x %x\n" % (base, len(expected[-1])))
    return b"".join([*before, log, b"\n", *after]), b"".join(expected)


def replay(player: Path, run: Path, options: str = "") -> Result:
    case = json.loads((run.parent / "case.json").read_text())
    loadable = read_loadable(run.parent)
    commands, expected = script(loadable, run)
    done = subprocess.run([str(player), case["config"], options], input=commands,
                          capture_output=True, timeout=600, check=False)
    lines = done.stderr.decode().splitlines()
    violations = Counter(line for line in lines if line.startswith("violation"))
    result = Result("pass", violations, [line for line in lines if line not in violations])
    if done.returncode:
        result.verdict = "hung"
    elif (not expected or "outputs" not in case["expect"]
          or any(task.number(1, "I") != INTERFACE_DLA for task in loadable.tables(1))):
        result.verdict = "played"
    elif done.stdout != expected:
        wrong = [i for i, pair in enumerate(zip(done.stdout, expected)) if pair[0] != pair[1]]
        padding = ", which may be padding" if case.get("ignore_padding") else ""
        result.verdict = "wrong"
        first = " ".join(f"[{i:#x}] {done.stdout[i]:02x} not {expected[i]:02x}" for i in wrong[:4])
        result.messages.append(f"{len(wrong)} of {len(expected)} bytes differ{padding}: {first}")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="folders in networks/")
    parser.add_argument("--options", default="", help="for the model, such as isa=portable")
    parser.add_argument("--player", type=Path,
                        default=Path(__file__).parents[2] / "build/tests/model-replay")
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    for log in (log for case in arguments.cases for log in sorted(case.glob("*/registers.txt"))):
        result = replay(arguments.player, log.parent, arguments.options)
        verdicts[result.verdict] += 1
        print(f"{result.verdict:6} {log.parents[1].name}/{log.parent.name}:",
              "; ".join(result.messages))
        for text, count in result.violations.most_common(3):
            print(f"       {count} x {text}")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    return 1 if verdicts["wrong"] or verdicts["hung"] else 0


if __name__ == "__main__":
    sys.exit(main())
