// SPDX-License-Identifier: MIT
#include "umd/cli/lines.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "umd/cli/cli.h"
#include "umd/tensor/file.h"

#define MAX_TEXT_BYTES ((size_t)16 << 20)
#define UTF8_MARK "\xef\xbb\xbf"

/* What PowerShell's ">" writes. If this fails, the NULs that remain get the file refused. */
static void decode_utf16(struct bytes *file)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t left = file->size, room = 2 * file->size;
	char *in = (char *)file->data, *text, *out;

	if ((intptr_t)converter == -1)
		return;
	out = text = cli_allocate(room + 1, 1);
	if (iconv(converter, &in, &left, &out, &room) == (size_t)-1) {
		free(text);
	} else {
		free(file->data);
		*file = (struct bytes){ (uint8_t *)text, out - text };
	}
	iconv_close(converter);
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = 0;
	return text + strspn(text, " \t");
}

int lines_read(const char *path, struct lines *lines)
{
	struct failure failure;
	struct bytes file;
	char *rest;

	*lines = (struct lines){ 0 };
	if (file_read(path, MAX_TEXT_BYTES, &file, &failure))
		return cli_error("%s: %s", path, failure.reason);
	if (file.size >= 2 &&
	    (!memcmp(file.data, "\xff\xfe", 2) || !memcmp(file.data, "\xfe\xff", 2)))
		decode_utf16(&file);
	rest = lines->text = (char *)file.data;
	if (strlen(rest) != file.size)
		return cli_error("%s: not a text file", path);
	if (!strncmp(rest, UTF8_MARK, strlen(UTF8_MARK)))
		rest += strlen(UTF8_MARK);
	lines->items = cli_allocate(file.size / 2 + 1, sizeof(*lines->items));
	while (rest) {
		const char *line = trim(strsep(&rest, "\r\n"));

		if (*line)
			lines->items[lines->count++] = line;
	}
	return 0;
}

void lines_free(struct lines *lines)
{
	free(lines->items);
	free(lines->text);
}
