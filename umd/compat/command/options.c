// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "umd/compat/command/command.h"

#define DEFAULT_PORT 6666
#define DEFAULT_CLIENT_TIMEOUT 300

enum {
	CLIENT_TIMEOUT = 256,
	DEVICE,
	DUMP_INPUTS,
	IMAGE,
	LISTEN,
	LOADABLE,
	MEAN,
	NORMALIZE,
	PORT,
	RAWDUMP,
	RESIZE,
	RGB,
};

static const struct option long_options[] = {
	{ "client-timeout", required_argument, NULL, CLIENT_TIMEOUT },
	{ "device", required_argument, NULL, DEVICE },
	{ "dump-inputs", no_argument, NULL, DUMP_INPUTS },
	{ "help", no_argument, NULL, 'h' },
	{ "image", required_argument, NULL, IMAGE },
	{ "listen", required_argument, NULL, LISTEN },
	{ "loadable", required_argument, NULL, LOADABLE },
	{ "mean", required_argument, NULL, MEAN },
	{ "normalize", required_argument, NULL, NORMALIZE },
	{ "port", required_argument, NULL, PORT },
	{ "rawdump", no_argument, NULL, RAWDUMP },
	{ "resize", no_argument, NULL, RESIZE },
	{ "rgb", no_argument, NULL, RGB },
	{ 0 },
};

void options_print_help(void)
{
	puts("Usage: nvdla_runtime --loadable FILE [OPTION]...\n"
	     "       nvdla_runtime -s [OPTION]...\n"
	     "Runs a network once and writes output.dimg, or serves NVIDIA's regression scripts.\n"
	     "\n"
	     "  --loadable FILE     the network\n"
	     "  --image FILE        a PGM, PPM, PNG or JPEG picture; once for each input\n"
	     "  -i FOLDER           where else to look for the pictures\n"
	     "  --mean A,B,C        subtract these from the channels of an fp16 input\n"
	     "  --normalize N       then divide by N\n"
	     "  --rgb               put red first, not blue\n"
	     "  --resize            stretch pictures to fit\n"
	     "  --rawdump           write the output as text\n"
	     "  --dump-inputs       also write the input tensors, as input-0.bin and so on\n"
	     "  --device D          an index, a node or sim:CONFIG (default: $NVDLA_DEVICE, or 0)\n"
	     "  -s                  be a server\n"
	     "  --listen ADDRESS    its address (default: 127.0.0.1)\n"
	     "  --port N            its port (default: 6666; 0 picks a free one)\n"
	     "  --client-timeout S  drop a client that is silent for S seconds (default: 300)\n"
	     "  -h, --help          show this");
}

/* Returns the text after a finite number and any spaces, or NULL. */
static const char *read_number(const char *text, float *value)
{
	char *end;

	*value = (float)strtod(text, &end);
	return end != text && isfinite(*value) ? end + strspn(end, " \t\r\n") : NULL;
}

static int parse_mean(const char *text, float *mean, struct failure *failure)
{
	const char *at = text;

	memset(mean, 0, MAX_IMAGE_CHANNELS * sizeof(*mean));
	for (int i = 0; i < MAX_IMAGE_CHANNELS; i++) {
		at = read_number(at, &mean[i]);
		if (!at || (*at && *at++ != ','))
			break;
		if (!*at)
			return 0;
	}
	return fail(failure, "--mean takes one to four numbers with commas, not \"%s\"", text);
}

static int parse_divisor(const char *text, float *divisor, struct failure *failure)
{
	const char *end = read_number(text, divisor);

	if (!end || *end || *divisor == 0)
		return fail(failure, "--normalize takes a number other than 0, not \"%s\"", text);
	return 0;
}

static int parse_count(const char *option, const char *text, unsigned int low, unsigned int high,
		       unsigned int *count, struct failure *failure)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || value < low || value > high)
		return fail(failure, "%s takes a whole number from %u to %u, not \"%s\"", option,
			    low, high, text);
	*count = value;
	return 0;
}

static int take_value(struct options *options, int option, const char *text,
		      struct failure *failure)
{
	switch (option) {
	case CLIENT_TIMEOUT:
		return parse_count("--client-timeout", text, 1, 1000000, &options->client_timeout,
				   failure);
	case PORT:
		return parse_count("--port", text, 0, UINT16_MAX, &options->port, failure);
	case MEAN:
		return parse_mean(text, options->mean, failure);
	case NORMALIZE:
		return parse_divisor(text, &options->normalize, failure);
	case IMAGE:
		if (options->num_images == MAX_IMAGES)
			return fail(failure, "there are more than %d images", MAX_IMAGES);
		options->image_paths[options->num_images++] = text;
		break;
	case DEVICE:
		options->device = text;
		break;
	case LISTEN:
		options->address = text;
		break;
	case LOADABLE:
		options->loadable = text;
		break;
	case 'i':
		options->image_folder = text;
		break;
	}
	return 0;
}

int options_parse(int argc, char **argv, struct options *options, struct failure *failure)
{
	int option;

	*options = (struct options){
		.normalize = 1,
		.address = "127.0.0.1",
		.port = DEFAULT_PORT,
		.client_timeout = DEFAULT_CLIENT_TIMEOUT,
	};
	for (int at = 1; (option = getopt_long(argc, argv, "+:hi:s", long_options, NULL)) != -1;
	     at = optind) {
		if (option == ':')
			return fail(failure, "%s needs a value", argv[at]);
		if (option == '?')
			return fail(failure, "%s is not an option", argv[at]);
		if (take_value(options, option, optarg, failure))
			return -1;
		options->dump_inputs |= option == DUMP_INPUTS;
		options->help |= option == 'h';
		options->rawdump |= option == RAWDUMP;
		options->resize |= option == RESIZE;
		options->rgb |= option == RGB;
		options->server |= option == 's';
	}
	if (optind < argc)
		return fail(failure, "%s is not an option", argv[optind]);
	if (!options->loadable && !options->server && !options->help)
		return fail(failure, "--loadable is missing");
	return 0;
}
