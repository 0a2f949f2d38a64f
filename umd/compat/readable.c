// SPDX-License-Identifier: MIT
/* Bounds a loadable that comes without its length, so that a wrong file cannot cause a crash. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "umd/compat/compat.h"

struct mapping {
	uintptr_t start, end;
	uint64_t inode;
	bool readable;
};

static bool next_mapping(FILE *maps, char **line, size_t *capacity, struct mapping *mapping)
{
	char access;

	if (getline(line, capacity, maps) < 0 ||
	    sscanf(*line, "%" SCNxPTR "-%" SCNxPTR " %c%*s %*s %*s %" SCNu64, &mapping->start,
		   &mapping->end, &access, &mapping->inode) != 4)
		return false;
	/* Parts of [vvar] fault although they say that they are readable. */
	mapping->readable = access == 'r' && !strstr(*line, " [vvar");
	return true;
}

size_t readable_size(const void *data)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	uintptr_t start = (uintptr_t)data, end = start;
	struct mapping mapping;
	uint64_t inode = 0;
	size_t capacity = 0;
	char *line = NULL;

	if (!maps)
		return NVDLA_SIZE_UNKNOWN;
	/* One allocation can span several mappings: part of it may be locked, or be in .bss. */
	while (next_mapping(maps, &line, &capacity, &mapping) && mapping.start <= end) {
		if (mapping.end <= end)
			continue;
		if (!mapping.readable || (end > start && mapping.inode && mapping.inode != inode))
			break;
		end = mapping.end;
		inode = mapping.inode;
	}
	free(line);
	fclose(maps);
	return end == start || end - start > INT32_MAX ? NVDLA_SIZE_UNKNOWN : end - start;
}
