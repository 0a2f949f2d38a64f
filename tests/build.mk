# SPDX-License-Identifier: MIT
# Each tests/unit/test_NAME.c is a cmocka program and each tests/fuzz/fuzz_NAME.c a libFuzzer
# harness. Its component says what else it links: `$(BUILD)/tests/unit/test_NAME: ARCHIVE...`.

program_of = $(patsubst %,$(BUILD)/%,$(basename $(1)))

test-programs: $(call program_of,$(wildcard tests/unit/test_*.c))

$(BUILD)/tests/unit/%: private LIBS += -lcmocka -lm
$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o
	$(LINK)

# The harnesses and all that they link are built again, with sanitizers, in $(BUILD)/fuzz.
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all

.PHONY: fuzzers fuzz-harnesses
fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ \
		CFLAGS='$(FUZZ_CFLAGS)' fuzz-harnesses
fuzz-harnesses: $(call program_of,$(wildcard tests/fuzz/fuzz_*.c))
	@:

$(BUILD)/tests/fuzz/%: private LIBS += -fsanitize=fuzzer -lm
$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o
	$(LINK)
