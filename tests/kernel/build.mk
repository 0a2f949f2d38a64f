# SPDX-License-Identifier: MIT
# Each guest_NAME.c is a cmocka program that runs in the platform.
KERNEL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kernel/guest_*.c))

guest-programs: $(KERNEL_TESTS)

$(KERNEL_TESTS): private LIBS += -lcmocka -ldrm -lm
$(KERNEL_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects,$(addprefix tests/kernel/,board.c task.c)) \
		$(BUILD)/obj/libscene.a $(BUILD)/obj/libregisters.a
	$(LINK)
