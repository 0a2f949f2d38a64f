// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdarg.h>

#include "umd/compat/command/command.h"

void complain(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *at = text; *at; at++)
		if (iscntrl((unsigned char)*at))
			*at = '?';
	fprintf(stderr, "nvdla_runtime: %s\n", text);
}
