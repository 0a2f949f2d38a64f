// SPDX-License-Identifier: MIT
/* A report in Chrome's trace format: a track for the stages, one for each engine and the CPU's. */
#include "umd/cli/profile/report.h"

#include <stdlib.h>

#define STAGE_TRACK 1
#define ENGINE_TRACK(engine) (2 + (engine))

static json_t *metadata(const char *kind, unsigned int track, const char *name)
{
	return json_pack("{ss ss si si s{ss}}", "ph", "M", "name", kind, "pid", 1, "tid", track,
			 "args", "name", name);
}

/* Takes @name and @arguments. */
static json_t *slice(unsigned int track, json_t *name, int64_t start, int64_t length,
		     json_t *arguments)
{
	return json_pack("{ss so ss si si sf sf so*}", "ph", "X", "name", name, "cat",
			 track == STAGE_TRACK ? "stage" : "layer", "pid", 1, "tid", track, "ts",
			 (double)start / 1000, "dur", (double)length / 1000, "args", arguments);
}

static json_t *layer_slice(const struct report *report, const struct layer *layer, int64_t origin)
{
	char id[LAYER_ID_SIZE];
	char *label =
		cli_format("%s %s", layer_id(layer, id), layer->name ?: engine_word(layer->engine));
	json_t *name = cli_json_text(label);

	free(label);
	return slice(ENGINE_TRACK(layer->engine), name, layer->started - origin,
		     layer->completed - layer->started, layer_json(report, layer));
}

void report_trace(const struct report *report, FILE *stream)
{
	const struct timeline *timeline = &report->timeline;
	bool estimated = profile_is_estimate(report->profile);
	/* Perfetto drops what comes before 0. */
	int64_t origin = timeline->num_stages ? timeline->stages[0].start : 0;
	json_t *events = json_array(), *document;

	json_array_append_new(events, metadata("process_name", 0,
					       estimated ? "NVDLA model (estimates)" : "NVDLA"));
	json_array_append_new(events, metadata("thread_name", STAGE_TRACK, "stages"));
	for (unsigned int engine = 0; engine <= DLA_OP_NUM; engine++)
		json_array_append_new(
			events, metadata("thread_name", ENGINE_TRACK(engine), engine_word(engine)));
	for (size_t i = 0; i < timeline->num_stages; i++) {
		const struct stage *stage = &timeline->stages[i];

		json_array_append_new(events, slice(STAGE_TRACK, json_string(stage->name),
						    stage->start - origin,
						    stage->end - stage->start, NULL));
	}
	for (size_t i = 0; i < timeline->num_layers; i++)
		json_array_append_new(events, layer_slice(report, &timeline->layers[i], origin));

	document =
		json_pack("{s{si sb} ss so}", "otherData", "version", REPORT_VERSION, "estimated",
			  estimated, "displayTimeUnit", "ns", "traceEvents", events);
	json_dumpf(document, stream, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	fputc('\n', stream);
	json_decref(document);
}
