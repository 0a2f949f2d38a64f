# SPDX-License-Identifier: MIT
$(BUILD)/obj/libregisters.a: $(call objects,$(wildcard registers/*.c))
	$(ARCHIVE)
