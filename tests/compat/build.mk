# SPDX-License-Identifier: MIT
COMPAT_CLIENTS := $(addprefix $(BUILD)/tests/compat/,source-client binary-client)

test-programs guest-programs: $(COMPAT_CLIENTS)

$(COMPAT_CLIENTS): private LIBS += -Wl,-rpath,\$$ORIGIN/../../lib -lcmocka -lm
$(COMPAT_CLIENTS): $(call objects,tests/loadable/writer.c tests/loadable/container.c)

$(BUILD)/tests/compat/source-client: $(call objects,tests/compat/source_client.cpp) \
		$(BUILD)/lib/libnvdla_runtime.so
	$(LINK_CXX)

$(BUILD)/tests/compat/binary-client: private LIBS += -ldl
$(BUILD)/tests/compat/binary-client: $(call objects,tests/compat/binary_client.c) \
		| $(BUILD)/lib/libnvdla_runtime.so
	$(LINK)

$(BUILD)/tests/unit/test_compat_helpers: private LIBS += -Wl,-rpath,\$$ORIGIN/../../lib
$(BUILD)/tests/unit/test_compat_helpers: $(BUILD)/lib/libnvdla_runtime.so
