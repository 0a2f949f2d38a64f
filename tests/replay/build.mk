# SPDX-License-Identifier: MIT
test-programs: $(BUILD)/tests/model-replay

$(BUILD)/tests/model-replay: private LIBS += -lm
$(BUILD)/tests/model-replay: $(call objects,tests/replay/player.c umd/cli/trace/memory.c) \
		$(BUILD)/obj/libmodel.a $(BUILD)/obj/libregisters.a
	$(LINK)
