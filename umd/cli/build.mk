# SPDX-License-Identifier: MIT
# The nvdla command. A subcommand of several files has a folder of its own.

all guest-programs: $(BUILD)/bin/nvdla

$(BUILD)/bin/nvdla: private LIBS += -Wl,-rpath,\$$ORIGIN/../lib -ljansson -ljpeg -lpng -lm
$(BUILD)/bin/nvdla: $(call objects,$(wildcard umd/cli/*.c umd/cli/*/*.c)) \
		$(patsubst %,$(BUILD)/obj/lib%.a,tensor instruments dumps firmware model registers allocator) \
		$(BUILD)/lib/libnvdla_runtime.so
	$(LINK)

GIT_COMMIT ?= $(or $(shell test -e .git && git rev-parse --short=12 HEAD 2>/dev/null),unknown)
GIT_COMMIT := $(GIT_COMMIT)
VERSION_STAMP := $(BUILD)/obj/umd/cli/version-$(VERSION)-$(GIT_COMMIT).stamp

$(BUILD)/obj/umd/cli/version.o: private PROJECT_CPPFLAGS += -DNVDLA_CLI_VERSION='"$(VERSION)"' \
	-DNVDLA_CLI_COMMIT='"$(GIT_COMMIT)"'
$(BUILD)/obj/umd/cli/version.o: $(VERSION_STAMP)

$(VERSION_STAMP):
	@mkdir -p $(@D) && rm -f $(@D)/version-*.stamp && touch $@
