// SPDX-License-Identifier: MIT
#include "umd/cli/trace/trace.h"

int main(int argc, char **argv)
{
	return cmd_trace(argc, argv);
}
