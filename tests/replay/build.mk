# SPDX-License-Identifier: MIT
$(BUILD)/bin/nvdla-trace: private LIBS += -lm -ljansson
$(BUILD)/bin/nvdla-trace: $(call objects,tests/replay/trace_main.c umd/cli/message.c umd/cli/options.c umd/cli/text.c $(wildcard umd/cli/trace/*.c)) \
		$(BUILD)/obj/libmodel.a $(BUILD)/obj/libregisters.a
	$(LINK)

test-programs: $(BUILD)/tests/model-replay

$(BUILD)/tests/model-replay: private LIBS += -lm
$(BUILD)/tests/model-replay: $(call objects,tests/replay/player.c umd/cli/trace/memory.c) \
		$(BUILD)/obj/libmodel.a $(BUILD)/obj/libregisters.a
	$(LINK)
