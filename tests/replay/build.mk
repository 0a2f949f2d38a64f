# SPDX-License-Identifier: MIT
$(BUILD)/bin/nvdla-trace: private LIBS += -lm
$(BUILD)/bin/nvdla-trace: $(call objects,tests/replay/trace_main.c $(wildcard umd/cli/trace/*.c)) \
		$(BUILD)/obj/libmodel.a $(BUILD)/obj/libregisters.a
	$(LINK)
