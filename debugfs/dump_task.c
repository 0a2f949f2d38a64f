// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Walks a task's lists, and hands each entry to its dump function. */
#include "debugfs/dump.h"

static int roi_of(const struct dla_task *task, u32 node)
{
	return node / task->network.num_operations;
}

static void open_operation(struct dla_sink *sink, const struct dla_task *task, u32 node)
{
	const char *engine = dla_engine_name(task->graph[node].op_type);
	u32 index = node % task->network.num_operations;

	if (task->network.num_rois > 1)
		dla_open(sink, "operation %u (%s) of ROI %d", index, engine, roi_of(task, node));
	else
		dla_open(sink, "operation %u (%s)", index, engine);
}

void dla_dump_graph(struct dla_sink *sink, const struct dla_task *task)
{
	for (u32 node = 0; DEBUG_NETWORK_DATA && node < task->num_nodes; node++) {
		open_operation(sink, task, node);
		dla_debug_op_desc(sink, &task->graph[node], roi_of(task, node));
		dla_close(sink);
	}
}

void dla_dump_luts(struct dla_sink *sink, const struct dla_task *task)
{
	for (u32 i = 0; DEBUG_NETWORK_DATA && i < task->network.num_luts; i++) {
		dla_open(sink, "lut %u", i);
		dla_debug_lut_params(sink, &task->luts[i]);
		dla_close(sink);
	}
}

static void dump_descriptors(struct dla_sink *sink, const struct dla_task *task, u32 node)
{
	const union dla_operation_container *op = &task->operations[node];
	const union dla_surface_container *surface = &task->surfaces[node];
	int roi = roi_of(task, node);

	switch (task->graph[node].op_type) {
	case DLA_OP_BDMA:
		dla_debug_bdma_op_desc(sink, &op->bdma_op, roi);
		dla_debug_bdma_surface_desc(sink, &surface->bdma_surface, roi);
		break;
	case DLA_OP_CONV:
		dla_debug_conv_op_desc(sink, &op->conv_op, roi);
		dla_debug_conv_surface_desc(sink, &surface->conv_surface, roi);
		break;
	case DLA_OP_SDP:
		dla_debug_sdp_op_desc(sink, &op->sdp_op, roi);
		dla_debug_sdp_surface_desc(sink, &surface->sdp_surface, roi);
		break;
	case DLA_OP_PDP:
		dla_debug_pdp_op_desc(sink, &op->pdp_op, roi);
		dla_debug_pdp_surface_desc(sink, &surface->pdp_surface, roi);
		break;
	case DLA_OP_CDP:
		dla_debug_cdp_op_desc(sink, &op->cdp_op, roi);
		dla_debug_cdp_surface_desc(sink, &surface->cdp_surface, roi);
		break;
	case DLA_OP_RUBIK:
		dla_debug_rubik_op_desc(sink, &op->rubik_op, roi);
		dla_debug_rubik_surface_desc(sink, &surface->rubik_surface, roi);
		break;
	}
}

void dla_dump_engine(struct dla_sink *sink, const struct dla_task *task, u32 engine)
{
	for (u32 node = 0; DEBUG_NETWORK_DATA && node < task->num_nodes; node++) {
		if (task->graph[node].op_type != engine)
			continue;

		open_operation(sink, task, node);
		dump_descriptors(sink, task, node);
		dla_close(sink);
	}
}

static void dump_stats(struct dla_sink *sink, u32 engine, const union dla_stat_container *stats)
{
	switch (engine) {
	case DLA_OP_BDMA:
		dla_debug_bdma_stats(sink, &stats->bdma_stat);
		break;
	case DLA_OP_CONV:
		dla_debug_conv_stats(sink, &stats->conv_stat);
		break;
	case DLA_OP_SDP:
		dla_debug_sdp_stats(sink, &stats->sdp_stat);
		break;
	case DLA_OP_PDP:
		dla_debug_pdp_stats(sink, &stats->pdp_stat);
		break;
	case DLA_OP_CDP:
		dla_debug_cdp_stats(sink, &stats->cdp_stat);
		break;
	case DLA_OP_RUBIK:
		dla_debug_rubik_stats(sink, &stats->rubik_stat);
		break;
	}
}

void dla_dump_stats(struct dla_sink *sink, const struct dla_job *job)
{
	const struct dla_task *task = dla_plan_task(job->plan);

	if (!DEBUG_NETWORK_DATA)
		return;
	if (!job->results) {
		dla_line(sink, "not measured: `nvdla profile` or a statistics list fills these");
		return;
	}

	for (u32 node = 0; node < task->num_nodes; node++) {
		union dla_stat_container stats;

		if (!job->results[node].completed_ns)
			continue;

		dla_job_stats(job, node, &stats);
		open_operation(sink, task, node);
		dump_stats(sink, task->graph[node].op_type, &stats);
		dla_close(sink);
	}
}
