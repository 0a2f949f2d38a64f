// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints a structure from its table, and has the tables that several engines share. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

#define NUMBERS_PER_LINE 16

const struct dump_names dla_memory_names = DUMP_NAMES("MC", "CV", "HW");
const struct dump_names dla_precision_names = DUMP_NAMES("INT8", "INT16", "FP16");
const struct dump_names dla_conv_mode_names = DUMP_NAMES("DIRECT", "WINOGRAD");

const struct dump_field dla_cube_fields[] = {
#define DUMP_TYPE struct dla_data_cube
	NAMED(type, dla_memory_names), NUMBER(address), NUMBER(offset), NUMBER(size),
	NUMBER(width), NUMBER(height), NUMBER(channel),
	NUMBER(line_stride), NUMBER(surf_stride), NUMBER(plane_stride),
	END_OF_FIELDS
#undef DUMP_TYPE
};

const struct dump_field dla_cvt_fields[] = {
#define DUMP_TYPE struct dla_cvt_param
	NUMBER(scale), NUMBER(truncate), NUMBER(enable), NUMBER(offset),
	END_OF_FIELDS
#undef DUMP_TYPE
};

/* A 64-bit member is shown as signed: the LUTs' limits are declared unsigned, and are not. */
static s64 load(const struct dump_field *field, const void *place)
{
	s64 wide;

	switch (field->size) {
	case 1:
		return field->is_signed ? (s64)*(const s8 *)place : *(const u8 *)place;
	case 2:
		return field->is_signed ? (s64)*(const s16 *)place : *(const u16 *)place;
	case 4:
		return field->is_signed ? (s64)*(const s32 *)place : *(const u32 *)place;
	default:
		memcpy(&wide, place, sizeof(wide));
		return wide;
	}
}

void dla_dump_named(struct dla_sink *sink, const char *name, u32 value,
		    const struct dump_names *names)
{
	if (value < names->count && names->names[value])
		dla_line(sink, "%s: %s", name, names->names[value]);
	else
		dla_line(sink, "%s: %u (unknown)", name, value);
}

static void print_numbers(struct dla_sink *sink, const struct dump_field *field, const void *array,
			  u32 first)
{
	for (u32 i = first; i < field->count && i < first + NUMBERS_PER_LINE; i++)
		dla_print(sink, " %lld", load(field, array + (size_t)i * field->size));
	dla_print(sink, "\n");
}

static void dump_array(struct dla_sink *sink, const struct dump_field *field, const void *array)
{
	if (field->count <= NUMBERS_PER_LINE) {
		dla_indent(sink);
		dla_print(sink, "%s:", field->name);
		print_numbers(sink, field, array, 0);
		return;
	}

	dla_open(sink, "%s", field->name);
	for (u32 first = 0; first < field->count; first += NUMBERS_PER_LINE) {
		dla_indent(sink);
		dla_print(sink, "%u:", first);
		print_numbers(sink, field, array, first);
	}
	dla_close(sink);
}

void dla_dump_fields(struct dla_sink *sink, const struct dump_field *fields, const void *object)
{
	for (const struct dump_field *field = fields; field->name; field++) {
		const void *place = object + field->offset;

		if (field->fields)
			dla_dump_struct(sink, field->name, DLA_NO_ROI, field->fields, place);
		else if (field->count)
			dump_array(sink, field, place);
		else if (field->names)
			dla_dump_named(sink, field->name, load(field, place), field->names);
		else
			dla_line(sink, "%s: %lld", field->name, load(field, place));
	}
}

void dla_open_struct(struct dla_sink *sink, const char *title, int roi)
{
	if (roi == DLA_NO_ROI)
		dla_open(sink, "%s", title);
	else
		dla_open(sink, "%s (ROI %d)", title, roi);
}

void dla_dump_struct(struct dla_sink *sink, const char *title, int roi,
		     const struct dump_field *fields, const void *object)
{
	dla_open_struct(sink, title, roi);
	dla_dump_fields(sink, fields, object);
	dla_close(sink);
}

#endif
