// SPDX-License-Identifier: MIT
/* Each message, either way, is its length in decimal, a newline, and then its bytes. */
#include "umd/compat/command/protocol.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "umd/compat/command/inference.h"

#define MAX_DIGITS 18
#define MAX_WORDS 512 /* bytes of a command, which may hold a file's name */
#define MAX_FILE ((size_t)512 << 20)
#define FIRST_PIECE 65536

struct session {
	FILE *from, *to;
	const struct pictures *pictures;
	struct inference inference;
	bool loaded;
	struct failure load_failure; /* READ_FLATBUF has no reply, so the next run tells */
	struct failure failure;	     /* why the client is dropped */
	const char *argument;	     /* what follows the command's name */
	bool shut_down;
};

static int broken(struct session *session)
{
	if (!ferror(session->from))
		return fail(&session->failure, "a message was cut short");
	return fail(&session->failure, "%s",
		    errno == EAGAIN ? "it was silent for too long" : strerror(errno));
}

static int receive_length(struct session *session, size_t limit, size_t *length)
{
	uint64_t value = 0;
	int digits = 0, byte;

	while (isdigit(byte = getc(session->from)) && digits++ < MAX_DIGITS)
		value = value * 10 + (byte - '0');
	if (byte == EOF)
		return broken(session);
	if (byte != '\n' || !digits)
		return fail(&session->failure,
			    "a message must begin with its length and a newline");
	if (value > limit)
		return fail(&session->failure, "a message of %llu bytes is beyond the limit of %zu",
			    (unsigned long long)value, limit);
	*length = value;
	return 0;
}

/* Memory grows with what arrives, not with what is promised. The caller frees it, always. */
static int receive(struct session *session, size_t limit, struct bytes *message)
{
	size_t length = 0;

	*message = (struct bytes){ 0 };
	if (receive_length(session, limit, &length))
		return -1;
	do {
		size_t piece = message->size + FIRST_PIECE;
		uint8_t *grown;

		if (piece > length - message->size)
			piece = length - message->size;
		grown = realloc(message->data, message->size + piece + 1);
		if (!grown)
			return fail(&session->failure, "out of memory");
		message->data = grown;
		if (fread(grown + message->size, 1, piece, session->from) != piece)
			return broken(session);
		message->size += piece;
	} while (message->size < length);
	message->data[length] = '\0';
	return 0;
}

/* The words get into the log, so anything but printable ASCII becomes '?'. */
static int receive_words(struct session *session, char words[MAX_WORDS + 1])
{
	struct bytes message;
	int error = receive(session, MAX_WORDS, &message);

	for (size_t i = 0; i < message.size; i++)
		words[i] = isprint(message.data[i]) ? (char)message.data[i] : '?';
	words[message.size] = '\0';
	free(message.data);
	return error;
}

static int send_message(struct session *session, const void *data, size_t size)
{
	if (fprintf(session->to, "%zu\n", size) < 0 || fwrite(data, 1, size, session->to) != size ||
	    fflush(session->to))
		return fail(&session->failure, "it does not take its reply: %s", strerror(errno));
	return 0;
}

static int reply(struct session *session, const char *text)
{
	return send_message(session, text, strlen(text));
}

/* Clients look for "ERR". */
static int reply_error(struct session *session, const struct failure *failure)
{
	char text[sizeof(failure->reason) + 8];

	snprintf(text, sizeof(text), "[ERR] %s", failure->reason);
	return reply(session, text);
}

static int get_welcome(struct session *session)
{
	return reply(session, "Hello World!");
}

static int query_flatbuf(struct session *session)
{
	return reply(session, session->loaded ? "YES" : "NO");
}

static int read_flatbuf(struct session *session)
{
	struct bytes file;
	int error = receive(session, MAX_FILE, &file);

	if (!error)
		session->loaded =
			!inference_load_bytes(&session->inference, file, &session->load_failure);
	free(file.data);
	return error;
}

/* The reason stays in the log: clients look for "PASSED" anywhere, and it may quote a name. */
static int run(struct session *session, const struct pictures *pictures)
{
	struct failure failure = session->load_failure;
	bool passed = session->loaded && !inference_run(&session->inference, pictures, &failure);
	const char *verdict = passed ? "[OK] Test PASSED!" : "[OK] Test FAILED!";

	if (!passed)
		complain("%s", failure.reason);
	printf("Execution Done: %s\n", verdict);
	return reply(session, verdict);
}

static int run_flatbuf(struct session *session)
{
	return run(session, session->pictures);
}

/* The client's name for the image is never used as a path. */
static int run_image(struct session *session)
{
	struct pictures pictures = { .items = { { .name = session->argument } }, .count = 1 };
	int error = receive(session, MAX_FILE, &pictures.items[0].file) || run(session, &pictures);

	free(pictures.items[0].file.data);
	return error;
}

static int get_num_outputs(struct session *session)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", inference_count(&session->inference, NVDLA_OUTPUT));
	return reply(session, text);
}

static int encode_output(const struct inference *inference, const char *number, char **data,
			 size_t *size, struct failure *failure)
{
	char *end;
	unsigned long index = strtoul(number, &end, 10);
	FILE *stream;
	int error;

	if (!isdigit(*number) || *end || index >= inference_count(inference, NVDLA_OUTPUT))
		return fail(failure, "there is no output %.20s", number);
	stream = open_memstream(data, size);
	if (!stream)
		return fail(failure, "out of memory");
	error = inference_write(inference, NVDLA_OUTPUT, index, FORM_DIMG, stream, failure);
	if (ferror(stream) | fclose(stream))
		return fail(failure, "out of memory");
	return error;
}

static int get_output(struct session *session)
{
	char number[MAX_WORDS + 1], *data = NULL;
	struct failure failure;
	size_t size;
	int error;

	if (receive_words(session, number))
		return -1;
	if (encode_output(&session->inference, number, &data, &size, &failure)) {
		complain("%s", failure.reason);
		error = reply_error(session, &failure);
	} else {
		error = send_message(session, data, size);
	}
	free(data);
	return error;
}

static int shut_down(struct session *session)
{
	session->shut_down = true;
	return reply(session, "ACK_SHUTDOWN");
}

static const struct command {
	const char *name;
	int (*handle)(struct session *session);
	bool has_argument;
} commands[] = {
	{ "GET_WELCOME", get_welcome, false },	 { "QUERY_FLATBUF", query_flatbuf, false },
	{ "READ_FLATBUF", read_flatbuf, false }, { "RUN_FLATBUF", run_flatbuf, false },
	{ "RUN_IMAGE_", run_image, true },	 { "GET_NUMOUTPUTS", get_num_outputs, false },
	{ "GET_OUTPUT", get_output, false },	 { "SHUTDOWN", shut_down, false },
};

static int serve_command(struct session *session)
{
	char words[MAX_WORDS + 1];

	if (receive_words(session, words))
		return -1;
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		size_t length = strlen(commands[i].name);

		if (strncmp(words, commands[i].name, length) ||
		    (words[length] && !commands[i].has_argument))
			continue;
		printf("Received command: {%s}\n", words);
		session->argument = words + length;
		return commands[i].handle(session);
	}
	return fail(&session->failure, "\"%.40s\" is not a command", words);
}

/* NVIDIA's client ends with a reset, not a close. */
static bool has_left(FILE *from)
{
	int byte = getc(from);

	if (byte != EOF)
		return ungetc(byte, from) == EOF;
	return !ferror(from) || errno == ECONNRESET;
}

enum ending protocol_serve(FILE *from, FILE *to, const struct options *options,
			   const struct pictures *pictures)
{
	struct session session = {
		.from = from,
		.to = to,
		.pictures = pictures,
		.inference = { .options = options },
		.load_failure = { "the client has sent no loadable" },
	};
	int error = 0;

	while (!error && !session.shut_down && !has_left(from))
		error = ferror(from) ? broken(&session) : serve_command(&session);
	inference_release(&session.inference);
	if (error) {
		complain("dropping a client: %s", session.failure.reason);
		if (!ferror(to))
			reply_error(&session, &session.failure);
	}
	if (session.shut_down)
		return CLIENT_SHUT_DOWN;
	return error ? CLIENT_DROPPED : CLIENT_LEFT;
}
