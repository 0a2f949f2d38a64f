// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of a task's network descriptor, address list and graph. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_names event_names = DUMP_NAMES
	(NULL, "OP_COMPLETED", "OP_PROGRAMMED", "OP_ENABLED", "CDMA_WT_DONE", "CDMA_DT_DONE");

static const struct dump_field network_fields[] = {
#define DUMP_TYPE struct dla_network_desc
	NUMBER(operation_desc_index), NUMBER(surface_desc_index), NUMBER(dependency_graph_index),
	NUMBER(lut_data_index), NUMBER(roi_array_index), NUMBER(surface_index),
	NUMBER(stat_list_index), NUMBER(num_rois), NUMBER(num_operations), NUMBER(num_luts),
	NUMBER(num_addresses), NUMBER(input_layer), NUMBER(dynamic_roi),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_network_desc(struct dla_sink *sink, const struct dla_network_desc *network)
{
	dla_open(sink, "network_desc");
	dla_dump_fields(sink, network_fields, network);
	dla_open(sink, "op_head");
	for (u32 engine = 0; engine < DLA_OP_NUM; engine++)
		dla_line(sink, "%s: %d", dla_engine_name(engine), network->op_head[engine]);
	dla_close(sink);
	dla_close(sink);
}

static const char *list_at(const struct dla_network_desc *network, int index)
{
	if (index == 0)
		return " (network)";
	if (index == network->dependency_graph_index)
		return " (graph)";
	if (index == network->operation_desc_index)
		return " (operations)";
	if (index == network->surface_desc_index)
		return " (surfaces)";
	if (index == network->lut_data_index && network->num_luts)
		return " (LUTs)";
	if (index == network->stat_list_index)
		return " (statistics)";
	if (index == network->roi_array_index && network->dynamic_roi)
		return " (ROI array)";
	if (index == network->surface_index && network->dynamic_roi)
		return " (ROI surface)";
	return "";
}

static void print_address(struct dla_sink *sink, const struct nvdla_address *entry,
			  const struct dla_buffer *buffers)
{
	const struct dla_buffer *buffer = buffers ? &buffers[entry->buffer] : NULL;

	dla_print(sink, "buffer %u + 0x%llx", entry->buffer, entry->offset);
	if (buffer && buffer->size)
		dla_print(sink, " at 0x%llx in %s, buffer size %llu", buffer->address + entry->offset,
			  buffer->sram ? "CV-SRAM" : "system memory", buffer->size);
}

void dla_debug_address_info(struct dla_sink *sink, const struct dla_task *task,
			    const struct dla_buffer *buffers)
{
	dla_open(sink, "address_info");
	for (u32 i = 0; i < task->num_addresses; i++) {
		const struct nvdla_address *entry = dla_task_address(task, i);

		dla_indent(sink);
		dla_print(sink, "%u: ", i);
		if (entry)
			print_address(sink, entry, buffers);
		else
			dla_print(sink, "no buffer");
		dla_print(sink, "%s\n", list_at(&task->network, i));
	}
	dla_close(sink);
}

static void dump_edge(struct dla_sink *sink, const char *name, const struct dla_consumer *edge)
{
	if (edge->index == -1) {
		dla_line(sink, "%s: none", name);
		return;
	}

	dla_open(sink, "%s", name);
	dla_line(sink, "index: %d", edge->index);
	dla_dump_named(sink, "event", edge->event, &event_names);
	dla_close(sink);
}

void dla_debug_op_desc(struct dla_sink *sink, const struct dla_common_op_desc *desc, int roi)
{
	dla_open_struct(sink, "op_desc", roi);
	dla_line(sink, "index: %d", desc->index);
	dla_line(sink, "roi_index: %d", desc->roi_index);
	dla_line(sink, "op_type: %s", dla_engine_name(desc->op_type));
	dla_line(sink, "dependency_count: %u", desc->dependency_count);
	dla_open(sink, "consumers");
	for (u32 engine = 0; engine < DLA_OP_NUM; engine++)
		dump_edge(sink, dla_engine_name(engine), &desc->consumers[engine]);
	dla_close(sink);
	dump_edge(sink, "fused_parent", &desc->fused_parent);
	dla_close(sink);
}

#endif
