// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Indented lines, to a sink. */
#include "debugfs/dump.h"

void dla_print(struct dla_sink *sink, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	sink->vprintf(sink->context, format, args);
	va_end(args);
}

void dla_indent(struct dla_sink *sink)
{
	dla_print(sink, "%*s", 2 * sink->depth, "");
}

void dla_line(struct dla_sink *sink, const char *format, ...)
{
	va_list args;

	dla_indent(sink);
	va_start(args, format);
	sink->vprintf(sink->context, format, args);
	va_end(args);
	dla_print(sink, "\n");
}

void dla_open(struct dla_sink *sink, const char *format, ...)
{
	va_list args;

	dla_indent(sink);
	va_start(args, format);
	sink->vprintf(sink->context, format, args);
	va_end(args);
	dla_print(sink, ":\n");
	sink->depth++;
}

void dla_close(struct dla_sink *sink)
{
	sink->depth--;
}
