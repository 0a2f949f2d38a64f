// SPDX-License-Identifier: MIT
#include "umd/tensor/pixel.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <nvdla/descriptors.h>

#define NAMED(format) [FORMAT_T_##format] = #format

static const char *const names[FORMAT_FEATURE] = {
	NAMED(R8),
	NAMED(R10),
	NAMED(R12),
	NAMED(R16),
	NAMED(R16_I),
	NAMED(R16_F),
	NAMED(A16B16G16R16),
	NAMED(X16B16G16R16),
	NAMED(A16B16G16R16_F),
	NAMED(A16Y16U16V16),
	NAMED(V16U16Y16A16),
	NAMED(A16Y16U16V16_F),
	NAMED(A8B8G8R8),
	NAMED(A8R8G8B8),
	NAMED(B8G8R8A8),
	NAMED(R8G8B8A8),
	NAMED(X8B8G8R8),
	NAMED(X8R8G8B8),
	NAMED(B8G8R8X8),
	NAMED(R8G8B8X8),
	NAMED(A2B10G10R10),
	NAMED(A2R10G10B10),
	NAMED(B10G10R10A2),
	NAMED(R10G10B10A2),
	NAMED(A2Y10U10V10),
	NAMED(V10U10Y10A2),
	NAMED(A8Y8U8V8),
	NAMED(V8U8Y8A8),
	NAMED(Y8___U8V8_N444),
	NAMED(Y8___V8U8_N444),
	NAMED(Y10___U10V10_N444),
	NAMED(Y10___V10U10_N444),
	NAMED(Y12___U12V12_N444),
	NAMED(Y12___V12U12_N444),
	NAMED(Y16___U16V16_N444),
	NAMED(Y16___V16U16_N444),
};

static unsigned int channel_of(char letter)
{
	static const char letters[] = "RYGUBVAX";

	return (strchr(letters, letter) - letters) / 2;
}

/*
 * A name lists each plane's components from the most significant, as a letter and a width. Only
 * the formats with two-bit alpha pack them tightly; the rest give each component whole bytes.
 */
static const char *read_plane(const char *name, unsigned int plane, struct pixel_format *pixel)
{
	bool tight = strstr(name, "A2");
	unsigned int width = 0;

	while (isalpha((unsigned char)*name)) {
		char *end;
		unsigned int bits = strtoul(name + 1, &end, 10);
		unsigned int room = tight ? bits : (bits + 7) / 8 * 8;

		for (unsigned int i = 0; i < 4; i++)
			if (pixel->components[i].bits && pixel->components[i].plane == plane)
				pixel->components[i].shift += room;
		pixel->components[channel_of(*name)] = (struct pixel_component){ plane, 0, bits };
		pixel->channels++;
		width += room;
		name = end;
	}
	pixel->bytes[plane] = width / 8;
	return name;
}

bool pixel_format_get(uint32_t format, struct pixel_format *pixel)
{
	const char *rest;

	if (format >= FORMAT_FEATURE)
		return false;
	*pixel = (struct pixel_format){ .name = names[format], .yuv = strchr(names[format], 'Y') };
	rest = read_plane(pixel->name, 0, pixel);
	if (!strncmp(rest, "___", 3))
		rest = read_plane(rest + 3, 1, pixel);
	if (!strcmp(rest, "_F"))
		pixel->element = ELEMENT_FP16;
	else if (!strcmp(rest, "_I"))
		pixel->element = ELEMENT_INT16;
	else
		pixel->element = pixel->components[0].bits > 8 ? ELEMENT_UINT16 : ELEMENT_UINT8;
	return true;
}
