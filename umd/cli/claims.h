/* SPDX-License-Identifier: MIT */
/* The files that a command touches, checked before it starts. Errors give the exit status. */
#ifndef CLI_CLAIMS_H
#define CLI_CLAIMS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct claims {
	struct claim *items;
	size_t count;
};

void claim_read(struct claims *claims, const char *path); /* which may be NULL */

/* Refuses what cannot be written. */
int claim_written(struct claims *claims, const char *path, bool folder);

/* Refuses a file that would be read and written, or written twice; @advice follows the latter. */
int claims_check(struct claims *claims, const char *advice);
void claims_free(struct claims *claims);

#endif
