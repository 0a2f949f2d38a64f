# SPDX-License-Identifier: MIT
# Images, .npy files and the hardware's layouts, for both commands. Link with -ljpeg -lpng -lm.

$(BUILD)/obj/libtensor.a: $(call objects,$(wildcard umd/tensor/*.c))
	$(ARCHIVE)

TENSOR_FUZZERS := $(addprefix $(BUILD)/tests/fuzz/fuzz_,image layout npy)
$(TENSOR_FUZZERS): $(BUILD)/obj/libtensor.a
$(TENSOR_FUZZERS): private LIBS += -ljpeg -lpng

# A fuzzer would spend its time clearing pictures that a few bytes declare.
ifneq ($(findstring fuzzer,$(CFLAGS)),)
$(BUILD)/obj/umd/tensor/image.o: private PROJECT_CPPFLAGS += -DIMAGE_MAX_PIXELS=16384u
endif
