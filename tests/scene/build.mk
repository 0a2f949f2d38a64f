# SPDX-License-Identifier: MIT
SCENE := $(BUILD)/obj/libscene.a $(BUILD)/obj/libregisters.a
SCENE_RIG := $(SCENE) $(BUILD)/obj/libfirmware.a $(BUILD)/obj/libmodel.a

$(BUILD)/obj/libscene.a: $(call objects,$(filter-out %/tour.c,$(wildcard tests/scene/*.c)))
	$(ARCHIVE)

$(addprefix $(BUILD)/tests/unit/,test_layers test_graph test_scheduler): $(SCENE_RIG)

$(BUILD)/tests/unit/test_profiler: private LIBS += -ljansson
$(BUILD)/tests/unit/test_profiler: $(call objects,$(wildcard umd/lib/profiler*.c))
