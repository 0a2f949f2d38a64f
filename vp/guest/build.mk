# SPDX-License-Identifier: MIT
# `guest-programs: FILE` names what scripts/vp cross-builds for the guest besides `all`.
.PHONY: guest-programs
guest-programs: all $(BUILD)/guest/agent

$(BUILD)/guest/agent: $(call objects,vp/guest/agent.c)
	$(LINK)
