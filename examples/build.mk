# SPDX-License-Identifier: MIT
all: $(BUILD)/bin/nvdla-example

$(BUILD)/bin/nvdla-example: private LIBS += -Wl,-rpath,'$$ORIGIN/../lib'
$(BUILD)/bin/nvdla-example: $(call objects,examples/edges.c) $(BUILD)/lib/libnvdla_runtime.so
	$(LINK)
