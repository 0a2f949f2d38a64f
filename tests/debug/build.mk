# SPDX-License-Identifier: MIT
guest-programs: $(BUILD)/tests/allocations

$(BUILD)/tests/allocations: private LIBS += -lcmocka -ldrm -lm
$(BUILD)/tests/allocations: $(call objects,tests/debug/allocations.c tests/kernel/board.c tests/kernel/task.c) \
		$(BUILD)/obj/libscene.a $(BUILD)/obj/libregisters.a
	$(LINK)
