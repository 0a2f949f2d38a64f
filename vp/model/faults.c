// SPDX-License-Identifier: MIT
/* Decides when injected faults strike, and when preset counter values appear. */
#include "vp/model/core.h"

/* Counts one occasion for every armed fault of this kind. Each strikes once. */
bool fault_strikes(struct model *model, enum fault_kind kind, enum engine engine, u64 *delay)
{
	struct options *options = &model->options;
	unsigned int kept = 0;
	bool strikes = false;

	for (unsigned int i = 0; i < options->num_faults; i++) {
		struct fault fault = options->faults[i];
		bool applies = fault.kind == kind &&
			       (fault.engine == ENGINE_ANY || fault.engine == engine);

		if (!applies || --fault.countdown) {
			options->faults[kept++] = fault;
			continue;
		}
		strikes = true;
		if (delay)
			*delay = fault.delay;
	}
	options->num_faults = kept;
	return strikes;
}

/* Call it once for each operation that starts. */
bool engine_sticks(struct model *model, enum engine engine)
{
	model->hw.stuck[engine] = fault_strikes(model, FAULT_STUCK_ENGINE, engine, NULL);
	return model->hw.stuck[engine];
}

/* Call it once for each operation that a block ends. */
void presets_apply(struct model *model, enum dla_block id, struct regs *regs)
{
	struct options *options = &model->options;
	bool counting = REG(regs, model->layout[id].count_enable) & 1;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < options->num_presets; i++) {
		struct preset preset = options->presets[i];
		bool applies = preset.block == id && preset.countdown <= 1;

		if (applies && counting)
			REG(regs, preset.offset) = preset.value;
		if (preset.block == id && preset.countdown && !--preset.countdown)
			continue;
		options->presets[kept++] = preset;
	}
	options->num_presets = kept;
}
