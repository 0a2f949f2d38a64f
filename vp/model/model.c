// SPDX-License-Identifier: MIT
/* A model's life, and its record of violations. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "vp/model/core.h"

static void reset_hardware(struct model *model)
{
	memset(&model->hw, 0, sizeof(model->hw));
	for (int event = 0; event < NUM_EVENTS; event++)
		model->hw.due[event] = MODEL_NEVER;
	blocks_reset(model);
	conv_reset(model->conv);
	interrupt_update(model);
}

static bool create_engines(struct model *model)
{
	for (int engine = ENGINE_SDP; engine < NUM_ENGINES; engine++) {
		model->engine[engine] = unit_info[engine].engine->create(model);
		if (!model->engine[engine])
			return false;
	}
	model->conv = conv_create(model);
	return model->conv;
}

struct model *model_create(const struct dla_config *config, const struct model_host *host)
{
	struct model *model = calloc(1, sizeof(*model));

	if (!model)
		return NULL;

	model->config = config;
	model->host = *host;
	model->isa = model->options.isa = best_isa();
	pthread_mutex_init(&model->run_lock, NULL);
	pthread_mutex_init(&model->lock, NULL);
	pthread_mutex_init(&model->violation_lock, NULL);
	if (!create_engines(model)) {
		model_destroy(model);
		return NULL;
	}
	blocks_describe(model);
	reset_hardware(model);
	return model;
}

void model_destroy(struct model *model)
{
	if (!model)
		return;

	workers_destroy(model->workers);
	if (model->conv)
		conv_destroy(model->conv);
	for (int engine = ENGINE_SDP; engine < NUM_ENGINES; engine++)
		if (model->engine[engine])
			unit_info[engine].engine->destroy(model->engine[engine]);
	scratch_free(&model->bdma_data);
	pthread_mutex_destroy(&model->violation_lock);
	pthread_mutex_destroy(&model->lock);
	pthread_mutex_destroy(&model->run_lock);
	free(model);
}

void model_reset(struct model *model)
{
	u32 flush_cycles = model->config->cbuf_banks * model->config->cbuf_bank_depth;

	pthread_mutex_lock(&model->run_lock);
	pthread_mutex_lock(&model->lock);
	reset_hardware(model);
	schedule(model, EVENT_FLUSH_END, model->now + flush_cycles, 0);
	model->counts.resets++;
	pthread_mutex_unlock(&model->lock);
	pthread_mutex_unlock(&model->run_lock);
}

const struct dla_config *model_config(const struct model *model)
{
	return model->config;
}

bool model_violation(struct model *model, const char *format, ...)
{
	char text[MODEL_TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	pthread_mutex_lock(&model->violation_lock);
	if (!model->violations)
		memcpy(model->first_violation, text, sizeof(text));
	if (model->host.violation)
		model->host.violation(model->host.context, text);
	model->violations++;
	pthread_mutex_unlock(&model->violation_lock);
	return false;
}

bool model_check_precision(struct model *model, const char *block, u32 precision)
{
	const struct dla_config *config = model->config;

	if (precision > PRECISION_FP16)
		return model_violation(model, "%s: precision %u is undefined", block, precision);
	if (precision == PRECISION_INT16 && !(config->features & DLA_HAS_INT16))
		return model_violation(model, "%s: %s has no int16", block, config->name);
	if (precision == PRECISION_FP16 && !(config->features & DLA_HAS_FP16))
		return model_violation(model, "%s: %s has no fp16", block, config->name);
	return true;
}

struct model_counts model_counts(struct model *model)
{
	struct model_counts counts;

	pthread_mutex_lock(&model->lock);
	counts = model->counts;
	pthread_mutex_unlock(&model->lock);
	counts.violations = model->violations;
	return counts;
}

void model_first_violation(struct model *model, char text[MODEL_TEXT_SIZE])
{
	pthread_mutex_lock(&model->violation_lock);
	memcpy(text, model->first_violation, MODEL_TEXT_SIZE);
	pthread_mutex_unlock(&model->violation_lock);
}
