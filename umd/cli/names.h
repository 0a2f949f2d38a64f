/* SPDX-License-Identifier: MIT */
/* A loadable does not name its layers, so users may: --names FILE. */
#ifndef CLI_NAMES_H
#define CLI_NAMES_H

#include "umd/cli/lines.h"

struct layer_names {
	struct lines lines;
	struct layer_name *entries;
	size_t count;
};

/* Lines are "INDEX NAME" or "TASK:INDEX NAME". A NULL @path gives no names. Reports its errors. */
int layer_names_read(const char *path, struct layer_names *names);
void layer_names_free(struct layer_names *names);

/* NULL if the operation has none. */
const char *layer_name(const struct layer_names *names, unsigned int task, unsigned int operation);

#endif
