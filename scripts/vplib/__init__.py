# SPDX-License-Identifier: MIT
"""The virtual platform: Debian's kernels and QEMU, with the model as the device."""
