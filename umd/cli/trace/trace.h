/* SPDX-License-Identifier: MIT */
#ifndef TRACE_H
#define TRACE_H

/* `nvdla trace`; argv[0] is "trace". Returns 0 if every test passes, 2 for bad usage, else 1. */
int cmd_trace(int argc, char **argv);

#endif
