# SPDX-License-Identifier: MIT
# Instruments for benchmarks, and their reports. Link with -ljansson -lm.

$(BUILD)/obj/libinstruments.a: $(call objects,$(wildcard umd/instruments/*.c))
	$(ARCHIVE)

$(BUILD)/tests/unit/test_instruments: $(BUILD)/obj/libinstruments.a
$(BUILD)/tests/unit/test_instruments: private LIBS += -ljansson -lm
