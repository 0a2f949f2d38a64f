# SPDX-License-Identifier: MIT
$(BUILD)/tests/unit/test_analyzer: $(call objects,tests/analyzer/fake.c \
	$(addprefix umd/cli/bench/,level.c sweep.c tally.c traffic.c))
