// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/spare_memory.h"

static long sum_values(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	char line[160];
	long sum = 0;

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	while (fgets(line, sizeof(line), file)) {
		const char *text = line + strspn(line, " ");

		if (!strncmp(text, key, strlen(key)))
			sum += strtol(text + strlen(key), NULL, 10);
	}
	fclose(file);
	return sum;
}

long spare_bytes(void)
{
	long kib = sum_values("/proc/meminfo", "MemFree:") + sum_values("/proc/meminfo", "Cached:");

	return kib * 1024 + sum_values("/proc/zoneinfo", "count:") * getpagesize();
}
