// SPDX-License-Identifier: MIT
/* The firmware's memory in user space. The dump formatters need no more of a port than this. */
#include "firmware/port.h"

#include <stdlib.h>

void *dla_port_alloc(size_t size)
{
	return calloc(1, size ? size : 1);
}

void dla_port_free(void *memory)
{
	free(memory);
}
