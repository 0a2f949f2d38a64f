/* SPDX-License-Identifier: MIT */
#ifndef SPARE_MEMORY_H
#define SPARE_MEMORY_H

/* The whole system's free memory, with the page cache and the pages that each CPU keeps at hand. */
long spare_bytes(void);

#endif
