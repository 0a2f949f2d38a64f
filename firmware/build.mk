# SPDX-License-Identifier: MIT
# The firmware for user space. Kbuild builds the same sources into the module.
$(BUILD)/obj/libfirmware.a: $(call objects,$(wildcard firmware/*.c firmware/engines/*.c))
	$(ARCHIVE)
