// SPDX-License-Identifier: MIT
/* The values that every form of a report shows. */
#include "umd/cli/profile/report.h"

#include <math.h>

const char *layer_id(const struct layer *layer, char id[LAYER_ID_SIZE])
{
	int length = layer->task ? sprintf(id, "%u:%u", layer->task, layer->index) :
				   sprintf(id, "%u", layer->index);

	if (layer->roi)
		sprintf(id + length, "/%u", layer->roi);
	return id;
}

double report_share(const struct report *report, int64_t time)
{
	return report->timeline.total ? 100 * (double)time / (double)report->timeline.total : 0;
}

double report_clock_hz(const struct report *report)
{
	const struct profile *profile = report->profile;
	uint64_t hz = nvdla_device_get_info(profile->session.device)->clock_hz;

	if (profile->options.clock_mhz > 0)
		return profile->options.clock_mhz * 1e6;
	return hz ? (double)hz : NAN;
}

static double event_of(const struct layer *layer, const struct nvdla_counter *counter)
{
	if (layer->engine != counter->engine || !(layer->result->valid >> counter->slot & 1))
		return NAN;
	return layer->result->counters[counter->slot];
}

double report_event(const struct report *report, const struct layer *layer, unsigned int event)
{
	const struct nvdla_counter *counter = report->profile->metrics.events.list[event];
	double sum = NAN;

	if (layer)
		return event_of(layer, counter);
	for (size_t i = 0; i < report->timeline.num_layers; i++) {
		double value = event_of(&report->timeline.layers[i], counter);

		if (!isnan(value))
			sum = isnan(sum) ? value : sum + value;
	}
	return sum;
}

/* @full_cycles counts how long the multiplications would take with the whole array at work. */
static void add_work(double *values, double *full_cycles, const struct work *work)
{
	values[VARIABLE_BYTES_READ] += (double)work->bytes_read;
	values[VARIABLE_BYTES_WRITTEN] += (double)work->bytes_written;
	values[VARIABLE_ELEMENTS] += (double)shape_count(work->output);
	values[VARIABLE_MACS] += (double)work->macs;
	if (work->peak_macs)
		*full_cycles += (double)work->macs / work->peak_macs;
}

static void set_variables(const struct report *report, const struct layer *layer, double *values)
{
	const struct timeline *timeline = &report->timeline;
	int64_t busy = layer ? layer->completed - layer->started : timeline->hardware;
	double full_cycles = 0;

	if (layer)
		add_work(values, &full_cycles, &layer->work);
	for (size_t i = 0; !layer && i < timeline->num_layers; i++)
		if (timeline->layers[i].engine != DLA_OP_NUM)
			add_work(values, &full_cycles, &timeline->layers[i].work);
	values[VARIABLE_PEAK_MACS] = full_cycles > 0 ? values[VARIABLE_MACS] / full_cycles : NAN;
	values[VARIABLE_SECONDS] = (double)busy / 1e9;
	values[VARIABLE_CLOCK_HZ] = report_clock_hz(report);
	values[VARIABLE_CYCLES] = values[VARIABLE_SECONDS] * values[VARIABLE_CLOCK_HZ];
}

/* Sums over some of the layers would not fit the variables, which are sums over all. */
static bool counted_all_layers(const struct report *report)
{
	const struct nvdla_measure *measure = &report->profile->measure;

	return !measure->first_op && measure->last_op == UINT32_MAX &&
	       measure->engines == ALL_ENGINES;
}

void report_metrics(const struct report *report, const struct layer *layer,
		    double values[MAX_METRICS])
{
	const struct metrics *metrics = &report->profile->metrics;
	struct facts facts = { 0 };

	if (layer && layer->engine == DLA_OP_NUM) {
		for (unsigned int i = 0; i < metrics->count; i++)
			values[i] = NAN;
		return;
	}
	set_variables(report, layer, facts.variables);
	for (unsigned int i = 0; i < metrics->events.count; i++)
		facts.events[i] =
			layer || counted_all_layers(report) ? report_event(report, layer, i) : NAN;
	metrics_evaluate(metrics, &facts, values);
}
