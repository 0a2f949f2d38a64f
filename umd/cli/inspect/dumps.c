// SPDX-License-Identifier: MIT
/* A loadable's descriptors, through the formatters that debugfs uses. */
#include <string.h>

#include "debugfs/dla_debug.h"
#include "umd/cli/inspect/inspect.h"

enum dump {
	DUMP_NETWORK,
	DUMP_ADDRESSES,
	DUMP_GRAPH,
	DUMP_LUTS,
	DUMP_ENGINES
};

#define NUM_DUMPS (DUMP_ENGINES + DLA_OP_NUM)

static const char *dump_name(unsigned int dump)
{
	static const char *const names[] = { "network", "addresses", "graph", "luts" };

	return dump < DUMP_ENGINES ? names[dump] : engine_word(dump - DUMP_ENGINES);
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !strncasecmp(text, word, length);
}

int select_dumps(const char *list, unsigned int *selection)
{
	if (!DEBUG_NETWORK_DATA)
		return cli_error("this build has no dumps: it was made with DEBUG_NETWORK_DATA=0");
	do {
		size_t length = strcspn(list, ",");
		unsigned int found = 0;

		for (unsigned int dump = 0; dump < NUM_DUMPS; dump++)
			if (is_word(list, length, dump_name(dump)) || is_word(list, length, "all"))
				found |= 1u << dump;
		if (!found)
			return cli_usage_error("there is no dump called '%.*s'", (int)length, list);
		*selection |= found;
		list += length;
	} while (*list++);
	return 0;
}

static void print_to_stream(void *stream, const char *format, va_list args)
{
	vfprintf(stream, format, args);
}

static void print_dump(const struct dla_task *task, unsigned int dump)
{
	struct dla_sink sink = { .vprintf = print_to_stream, .context = stdout };

	if (dump == DUMP_NETWORK)
		dla_debug_network_desc(&sink, &task->network);
	else if (dump == DUMP_ADDRESSES)
		dla_debug_address_info(&sink, task, NULL);
	else if (dump == DUMP_GRAPH)
		dla_dump_graph(&sink, task);
	else if (dump == DUMP_LUTS)
		dla_dump_luts(&sink, task);
	else
		dla_dump_engine(&sink, task, dump - DUMP_ENGINES);
}

/* The formatters only read. */
static struct dla_task view_of(const struct nvdla_task *task)
{
	const struct nvdla_descriptors *lists = task->hardware;

	return (struct dla_task){
		.network = lists->network,
		.num_nodes = task->num_operations,
		.num_addresses = lists->num_addresses,
		.num_buffers = lists->num_buffers,
		.graph = (struct dla_common_op_desc *)lists->graph,
		.operations = (union dla_operation_container *)lists->operations,
		.surfaces = (union dla_surface_container *)lists->surfaces,
		.luts = (struct dla_lut_param *)lists->luts,
		.addresses = (struct nvdla_address *)lists->addresses,
	};
}

void inspect_dumps(const struct nvdla_loadable *loadable, unsigned int selection)
{
	for (unsigned int i = 0; i < nvdla_loadable_get_info(loadable)->num_tasks; i++) {
		const struct nvdla_task *task = nvdla_loadable_get_task(loadable, i);
		struct dla_task view;

		if (!task->hardware)
			continue;
		view = view_of(task);
		for (unsigned int dump = 0; dump < NUM_DUMPS; dump++) {
			if (selection >> dump & 1) {
				printf("==> task %u: %s <==\n", i, dump_name(dump));
				print_dump(&view, dump);
			}
		}
	}
}
