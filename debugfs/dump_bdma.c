// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of BDMA's descriptors. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_field transfer_fields[] = {
#define DUMP_TYPE struct dla_bdma_transfer_desc
	NUMBER(source_address), NUMBER(destination_address), NUMBER(line_size), NUMBER(line_repeat),
	NUMBER(source_line), NUMBER(destination_line), NUMBER(surface_repeat),
	NUMBER(source_surface), NUMBER(destination_surface),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field op_fields[] = {
#define DUMP_TYPE struct dla_bdma_op_desc
	NUMBER(num_transfers),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field surface_fields[] = {
#define DUMP_TYPE struct dla_bdma_surface_desc
	NAMED(source_type, dla_memory_names), NAMED(destination_type, dla_memory_names),
	NUMBER(num_transfers),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field stat_fields[] = {
#define DUMP_TYPE struct dla_bdma_stat_desc
	NUMBER(read_stall), NUMBER(write_stall), NUMBER(runtime),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_bdma_op_desc(struct dla_sink *sink, const struct dla_bdma_op_desc *desc, int roi)
{
	dla_dump_struct(sink, "bdma_op_desc", roi, op_fields, desc);
}

void dla_debug_bdma_surface_desc(struct dla_sink *sink, const struct dla_bdma_surface_desc *desc,
				 int roi)
{
	dla_open_struct(sink, "bdma_surface_desc", roi);
	dla_dump_fields(sink, surface_fields, desc);
	for (u32 i = 0; i < desc->num_transfers && i < NUM_MAX_BDMA_OPS; i++) {
		dla_open(sink, "transfers[%u]", i);
		dla_dump_fields(sink, transfer_fields, &desc->transfers[i]);
		dla_close(sink);
	}
	dla_close(sink);
}

void dla_debug_bdma_stats(struct dla_sink *sink, const struct dla_bdma_stat_desc *stats)
{
	dla_dump_struct(sink, "bdma_stats", DLA_NO_ROI, stat_fields, stats);
}

#endif
