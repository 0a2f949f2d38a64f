# SPDX-License-Identifier: MIT
# Link it together with libregisters.a and -lm.
$(BUILD)/obj/libmodel.a: $(call objects,$(wildcard vp/model/*.c) $(sort $(wildcard vp/model/*/*.c)))
	$(ARCHIVE)
