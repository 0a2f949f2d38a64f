# SPDX-License-Identifier: MIT
"""Tells the lines of the guest's kernel log apart by how much they matter."""

import re
from dataclasses import dataclass

KERN_WARNING = 4

BUG = re.compile(
    r"WARNING:|BUG:|kernel BUG|Oops|Internal error|Kernel panic|Unable to handle|UBSAN:|KASAN|"
    r"DMA-API: .*(driver|exceeded|cacheline|mapping)|INFO: (task|rcu|trying|possible)|"
    r"nobody cared|kmemleak: \d+ new|list_(add|del) corruption|ODEBUG:|"
    r"arm-smmu-v3.* event(:| 0x)")

# What any out-of-tree module causes, or a host that is short of CPUs.
NOISE = re.compile(
    r"taints kernel|tainting kernel|hrtimer: interrupt took|sched: (RT throttling|DL replenish)|"
    r"random: |clocksource: |perf: interrupt took|hogged CPU|drop_caches|"
    r"missing module BTF|Disabling lock debugging due to kernel taint")


@dataclass(frozen=True)
class Line:
    level: int
    text: str

    @classmethod
    def parse(cls, record: bytes) -> "Line":
        """Reads a record of /dev/kmsg."""
        header, _, rest = record.decode(errors="replace").partition(";")
        return cls(int(header.split(",")[0]) % 8, rest.partition("\n")[0])

    @property
    def is_bug(self) -> bool:
        """The kernel or one of its checkers has caught kernel code misbehaving."""
        return bool(BUG.search(self.text))

    @property
    def is_noise(self) -> bool:
        return bool(NOISE.search(self.text))

    @property
    def is_warning(self) -> bool:
        return self.is_bug or (self.level <= KERN_WARNING and not self.is_noise)
