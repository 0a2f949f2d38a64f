// SPDX-License-Identifier: MIT
/* Says why enabled work has not finished. */
#include <stdarg.h>
#include <stdio.h>

#include "vp/model/core.h"

const char *const engine_names[NUM_ENGINES] = { "bdma", "conv", "sdp", "pdp", "cdp", "rubik" };

static bool any_group_enabled(const struct model *model, enum dla_block id)
{
	return model->hw.block[id].enabled[0] || model->hw.block[id].enabled[1];
}

static bool bdma_busy(const struct model *model)
{
	return model->hw.bdma.group_busy[0] || model->hw.bdma.group_busy[1];
}

bool work_enabled(const struct model *model)
{
	for (int id = 0; id < DLA_NUM_BLOCKS; id++)
		if (any_group_enabled(model, id))
			return true;
	return bdma_busy(model);
}

static __attribute__((format(printf, 2, 3))) void add(char *text, const char *format, ...)
{
	size_t length = strlen(text);
	va_list arguments;

	if (length && length + 2 < MODEL_TEXT_SIZE) {
		memcpy(text + length, "; ", 3);
		length += 2;
	}
	va_start(arguments, format);
	vsnprintf(text + length, MODEL_TEXT_SIZE - length, format, arguments);
	va_end(arguments);
}

static const char *unit_state(const struct model *model, enum engine engine)
{
	const struct regs *regs = block_running(model, unit_info[engine].block);
	const struct unit *unit = &model->hw.unit[engine];
	const struct conv_unit *conv = &model->hw.conv;

	if (model->hw.stuck[engine])
		return "is stuck, as injected";
	if (unit->failed)
		return "stopped at a violation";
	if (unit->busy)
		return "is running";
	if (!unit_has_its_data(model, engine))
		return "waits for its RDMA block";
	if (engine == ENGINE_SDP && unit_takes_flying_input(engine, regs) &&
	    conv->fetches == conv->runs)
		return "waits for a convolution";
	if (engine == ENGINE_SDP && FIELD(regs, SDP_D_FEATURE_MODE_CFG, OUTPUT_DST))
		return "waits for PDP";
	return unit_takes_flying_input(engine, regs) && engine == ENGINE_PDP ? "waits for SDP" :
									       "is about to start";
}

static void explain_unit(const struct model *model, enum engine engine, char *text)
{
	const struct unit_info *info = &unit_info[engine];
	const char *name = dla_blocks[info->block].name;

	if (block_ready(model, info->block))
		add(text, "%s %s", name, unit_state(model, engine));
	else if (info->rdma != DLA_NUM_BLOCKS && block_ready(model, info->rdma))
		add(text, "%s waits for %s", dla_blocks[info->rdma].name, name);
}

static void explain_conv(const struct model *model, char *text)
{
	const struct conv_unit *conv = &model->hw.conv;
	int enabled = 0, missing = DLA_BLOCK_CDMA;

	for (int id = DLA_BLOCK_CDMA; id <= DLA_BLOCK_CACC; id++) {
		if (block_ready(model, id))
			enabled++;
		else
			missing = id;
	}

	if (model->hw.stuck[ENGINE_CONV])
		add(text, "CONV is stuck, as injected");
	else if (conv->stalled)
		add(text, "CDMA stalls on corrupt compressed weights");
	else if (conv->failed)
		add(text, "CONV stopped at a violation");
	else if (conv->fetches > conv->runs)
		add(text, conv->busy ? "CONV is running" : "CONV waits for SDP");
	else if (enabled)
		add(text, "CONV waits for %s", dla_blocks[missing].name);
}

static void explain_bdma(const struct model *model, char *text)
{
	if (model->hw.stuck[ENGINE_BDMA])
		add(text, "BDMA is stuck, as injected");
	else if (model->hw.due[EVENT_BDMA_END] != MODEL_NEVER || !model->hw.bdma.active)
		add(text, "BDMA is running");
	else
		add(text, "BDMA stopped at a violation");
}

void model_explain(struct model *model, char text[MODEL_TEXT_SIZE])
{
	text[0] = '\0';
	pthread_mutex_lock(&model->lock);
	for (int id = 0; id < DLA_NUM_BLOCKS; id++)
		if (any_group_enabled(model, id) && !block_ready(model, id))
			add(text, "%s runs group %u next, but only the other is enabled",
			    dla_blocks[id].name, model->hw.block[id].consumer);
	explain_conv(model, text);
	for (int engine = ENGINE_SDP; engine < NUM_ENGINES; engine++)
		explain_unit(model, engine, text);
	if (bdma_busy(model))
		explain_bdma(model, text);
	if (!text[0])
		add(text, "nothing is enabled");
	pthread_mutex_unlock(&model->lock);
}
