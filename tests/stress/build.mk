# SPDX-License-Identifier: MIT
guest-programs: $(BUILD)/tests/stress

$(BUILD)/tests/stress: $(call objects,$(wildcard tests/stress/*.c) tests/support/spare_memory.c) \
		$(BUILD)/obj/libscene.a $(BUILD)/obj/libregisters.a $(BUILD)/lib/libnvdla_runtime.so
	$(LINK)
