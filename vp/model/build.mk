# SPDX-License-Identifier: MIT
# Link it together with libregisters.a and -lm.
$(BUILD)/obj/libmodel.a: $(call objects,$(wildcard vp/model/*.c vp/model/*/*.c))
	$(ARCHIVE)

# These rely on the compiler to vectorise loops of any length, conditional ones too.
$(call objects,vp/model/sdp/vector.c vp/model/pdp/pool.c vp/model/post/feature.c): \
	PROJECT_CFLAGS += -ftree-vectorize -fno-trapping-math

$(BUILD)/tests/unit/test_post_engines $(BUILD)/tests/fuzz/fuzz_post_registers: \
	$(call objects,tests/unit/post_rig.c)
$(BUILD)/tests/unit/test_post_arithmetic $(BUILD)/tests/unit/test_post_engines \
$(BUILD)/tests/fuzz/fuzz_post_registers: $(BUILD)/obj/libmodel.a $(BUILD)/obj/libregisters.a

$(addprefix $(BUILD)/tests/unit/test_model_,registers schedule faults): \
	$(call objects,tests/unit/model_bench.c) $(BUILD)/obj/libmodel.a $(BUILD)/obj/libregisters.a

$(BUILD)/tests/unit/test_conv_arithmetic $(BUILD)/tests/unit/test_conv_fetch \
$(BUILD)/tests/fuzz/fuzz_conv: $(call objects,tests/unit/conv_rig.c) $(BUILD)/obj/libmodel.a \
		$(BUILD)/obj/libregisters.a
