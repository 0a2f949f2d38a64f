# SPDX-License-Identifier: MIT
test-programs: $(BUILD)/tests/firmware-cost

$(BUILD)/tests/firmware-cost: private LIBS += -Wl,-rpath,'$$ORIGIN/../lib'
$(BUILD)/tests/firmware-cost: $(call objects,tests/bench/firmware_cost.c umd/sim/allocator.c) \
		$(BUILD)/obj/libfirmware.a $(BUILD)/obj/libregisters.a \
		$(BUILD)/lib/libnvdla_runtime.so
	$(LINK)
