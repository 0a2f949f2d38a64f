# SPDX-License-Identifier: MIT
# Images, .npy files and the hardware's layouts, for both commands. Link with $(TENSOR_LIBS).

TENSOR_LIBS := -ljpeg -lpng -lm

$(BUILD)/obj/libtensor.a: $(call objects,$(wildcard umd/tensor/*.c))
	$(ARCHIVE)

$(BUILD)/tests/fuzz/fuzz_image $(BUILD)/tests/fuzz/fuzz_npy: $(BUILD)/obj/libtensor.a
$(BUILD)/tests/fuzz/fuzz_image $(BUILD)/tests/fuzz/fuzz_npy: private LIBS += $(TENSOR_LIBS)
