// SPDX-License-Identifier: MIT
#include "umd/cli/cli.h"

/* build.mk defines both. */
#ifndef NVDLA_CLI_VERSION
#define NVDLA_CLI_VERSION "unknown"
#define NVDLA_CLI_COMMIT "unknown"
#endif

int cli_version(void)
{
	puts("nvdla " NVDLA_CLI_VERSION " (commit " NVDLA_CLI_COMMIT ")");
	return 0;
}
