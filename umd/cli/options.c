// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "umd/cli/cli.h"

int cli_bad_option(char **argv, int option)
{
	const char *word = argv[optind - 1];

	if (option == ':')
		return cli_usage_error("%s needs a value", word);
	if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
		return cli_usage_error("unknown option -%c", optopt);
	return cli_usage_error("unknown option %s", word);
}

int cli_parse_count(const char *option, const char *text, uint32_t low, uint32_t high,
		    uint32_t *count)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || value < low || value > high)
		return cli_usage_error("%s takes a whole number from %u to %u, not '%s'", option,
				       low, high, text);
	*count = value;
	return 0;
}

int cli_parse_real(const char *option, const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end != text && *end == '/')
		*value /= strtod(end + 1, &end);
	if (end == text || end[strspn(end, " ")] || !isfinite(*value))
		return cli_usage_error("%s takes numbers such as 0.5 or 1/255, not '%s'", option,
				       text);
	return 0;
}
