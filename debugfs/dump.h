/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the formatters share. A dump is lines of "name: value", indented under headings that end
 * in a colon. A structure is printed from a table of its fields.
 */
#ifndef DLA_DUMP_H
#define DLA_DUMP_H

#include "debugfs/dla_debug.h"

__printf(2, 3) void dla_print(struct dla_sink *sink, const char *format, ...);
__printf(2, 3) void dla_line(struct dla_sink *sink, const char *format, ...);
__printf(2, 3) void dla_open(struct dla_sink *sink, const char *format, ...);
void dla_indent(struct dla_sink *sink);
void dla_close(struct dla_sink *sink);

struct dump_names {
	const char * const *names;
	u32 count;
};

struct dump_field {
	const char *name;			/* NULL ends a table */
	const struct dump_names *names;		/* of an enumeration */
	const struct dump_field *fields;	/* of a nested structure */
	u16 offset;
	u16 count;				/* of an array's elements; otherwise 0 */
	u8 size;
	bool is_signed;
};

#define DUMP_NAMES(...) {							\
	(const char * const[]) { __VA_ARGS__ },					\
	sizeof((const char * const[]) { __VA_ARGS__ }) / sizeof(const char *) }

/* These describe a member of DUMP_TYPE, which each table defines for itself. */
#define DUMP_MEMBER(member)	(((DUMP_TYPE *)0)->member)
#define DUMP_AT(member)		.name = #member, .offset = offsetof(DUMP_TYPE, member)
#define DUMP_SIGNED(value)	((__typeof__(value))-1 < 1)
#define DUMP_SCALAR(value)	.size = sizeof(value), .is_signed = DUMP_SIGNED(value)

#define NUMBER(member)		{ DUMP_AT(member), DUMP_SCALAR(DUMP_MEMBER(member)) }
#define NAMED(member, list)	{ DUMP_AT(member), DUMP_SCALAR(DUMP_MEMBER(member)), .names = &(list) }
#define NESTED(member, table)	{ DUMP_AT(member), .fields = (table) }
#define NUMBERS(member)		{ DUMP_AT(member), DUMP_SCALAR(DUMP_MEMBER(member)[0]), \
				  .count = sizeof(DUMP_MEMBER(member)) / sizeof(DUMP_MEMBER(member)[0]) }
#define END_OF_FIELDS		{ .name = NULL }

#define DLA_NO_ROI (-1)

void dla_dump_named(struct dla_sink *sink, const char *name, u32 value,
		    const struct dump_names *names);
void dla_dump_fields(struct dla_sink *sink, const struct dump_field *fields, const void *object);
void dla_open_struct(struct dla_sink *sink, const char *title, int roi);
void dla_dump_struct(struct dla_sink *sink, const char *title, int roi,
		     const struct dump_field *fields, const void *object);

extern const struct dump_names dla_memory_names;
extern const struct dump_names dla_precision_names;
extern const struct dump_names dla_conv_mode_names;
extern const struct dump_field dla_cube_fields[];
extern const struct dump_field dla_cvt_fields[];

#endif
