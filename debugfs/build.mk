# SPDX-License-Identifier: MIT
# The portable formatters. The other sources here are for the kernel alone.
$(BUILD)/obj/libdumps.a: $(call objects,$(wildcard debugfs/dump_*.c))
	$(ARCHIVE)
