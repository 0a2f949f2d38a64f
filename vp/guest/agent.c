// SPDX-License-Identifier: MIT
/*
 * The guest's end of the line to scripts/vp. It runs one command at a time, and keeps that
 * command's output, its errors, its status and the kernel's log apart. scripts/vplib/channel.py
 * is the other end.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_REQUEST (2 << 20)
#define CHUNK 32768

/* A frame is a header and `size` bytes. */
struct header {
	uint32_t type;
	uint32_t size;
};

enum frame_type {
	/* From the host */
	RUN = 'r',   /* struct winsize (zero for pipes), then a folder and arguments as C strings */
	INPUT = 'i', /* empty at the end of input; the next one waits for INPUT_TAKEN */
	KILL = 'k',
	/* To the host */
	READY = 'R',
	INPUT_TAKEN = 'T',
	OUTPUT = 'O',
	ERRORS = 'E',
	LOG = 'L',  /* one record of /dev/kmsg */
	EXIT = 'X', /* one byte: the status, as a shell gives it */
};

struct command {
	pid_t pid;		   /* 0 when none runs */
	int input, output, errors; /* -1 when closed */
	char pending[CHUNK];
	size_t pending_start, pending_end;
};

static int host, kernel_log;

static void send_all(const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(host, (const char *)data + done, size - done);

		if (count <= 0)
			err(1, "writing to the host");
		done += count;
	}
}

static void receive_all(void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(host, (char *)data + done, size - done);

		if (count <= 0)
			errx(1, "the host has gone");
		done += count;
	}
}

static void send_frame(enum frame_type type, const void *data, size_t size)
{
	struct header header = { type, size };

	send_all(&header, sizeof(header));
	send_all(data, size);
}

static void close_stream(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Sends on one piece of what can be read now. Returns false if there was nothing. */
static bool forward(int *fd, enum frame_type type)
{
	static char buffer[CHUNK];
	ssize_t count = read(*fd, buffer, sizeof(buffer));

	if (count > 0)
		send_frame(type, buffer, count);
	else if (count < 0 && errno == EPIPE) /* the log has wrapped around */
		return true;
	else if (count == 0 || errno != EAGAIN)
		close_stream(fd);
	return count > 0;
}

static void drain(int *fd, enum frame_type type)
{
	while (forward(fd, type))
		;
}

static void execute(char *strings, const char *end)
{
	char **arguments = calloc(end - strings + 1, sizeof(*arguments));
	size_t count = 0;
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	if (!arguments || chdir(strings))
		err(126, "%s", strings);
	for (char *next = strchr(strings, 0) + 1; next < end; next = strchr(next, 0) + 1)
		arguments[count++] = next;
	if (!count)
		errx(126, "no command");
	program_invocation_short_name = "vp";
	execvp(arguments[0], arguments);
	err(errno == ENOENT ? 127 : 126, "%s", arguments[0]);
}

static void fork_with_terminal(struct command *command, const struct winsize *size)
{
	command->pid = forkpty(&command->output, NULL, NULL, size);
	command->errors = -1;
	if (command->pid > 0)
		command->input = dup(command->output);
}

static void fork_with_pipes(struct command *command)
{
	int input[2], output[2], errors[2];

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		err(1, "pipe");
	command->pid = fork();
	if (command->pid == 0) {
		setsid();
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
		return;
	}
	close(input[0]);
	close(output[1]);
	close(errors[1]);
	command->input = input[1];
	command->output = output[0];
	command->errors = errors[0];
}

static void start(struct command *command, char *request, size_t size)
{
	struct winsize terminal;

	memcpy(&terminal, request, sizeof(terminal));
	if (terminal.ws_row)
		fork_with_terminal(command, &terminal);
	else
		fork_with_pipes(command);
	if (command->pid < 0)
		err(1, "fork");
	if (command->pid == 0)
		execute(request + sizeof(terminal), request + size);
	fcntl(command->input, F_SETFL, O_NONBLOCK);
	fcntl(command->output, F_SETFL, O_NONBLOCK);
	fcntl(command->errors, F_SETFL, O_NONBLOCK);
}

static void serve_request(struct command *command)
{
	static char request[MAX_REQUEST];
	struct header header;

	receive_all(&header, sizeof(header));
	if (header.size > (header.type == RUN ? MAX_REQUEST : CHUNK))
		errx(1, "a request of %u bytes is too long", header.size);
	receive_all(request, header.size);

	if (header.type == RUN) {
		start(command, request, header.size);
	} else if (header.type == KILL && command->pid) {
		kill(-command->pid, SIGKILL);
	} else if (header.type == INPUT && !header.size) {
		close_stream(&command->input);
	} else if (header.type == INPUT && command->input >= 0) {
		memcpy(command->pending, request, header.size);
		command->pending_start = 0;
		command->pending_end = header.size;
	}
}

static void feed(struct command *command)
{
	ssize_t count = write(command->input, command->pending + command->pending_start,
			      command->pending_end - command->pending_start);

	if (count < 0) {
		if (errno != EAGAIN)
			close_stream(&command->input);
		return;
	}
	command->pending_start += count;
	if (command->pending_start == command->pending_end)
		send_frame(INPUT_TAKEN, NULL, 0);
}

static void finish(struct command *command, int status)
{
	uint8_t code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

	drain(&command->output, OUTPUT);
	drain(&command->errors, ERRORS);
	drain(&kernel_log, LOG);
	close_stream(&command->input);
	close_stream(&command->output);
	close_stream(&command->errors);
	command->pid = 0;
	command->pending_start = command->pending_end;
	send_frame(EXIT, &code, sizeof(code));
}

/* As the first process, we also inherit every orphan. */
static void reap(struct command *command, int signals)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		err(1, "signalfd");
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command->pid)
			finish(command, status);
}

static void serve(struct command *command, int signals)
{
	bool has_input = command->pending_start < command->pending_end;
	struct pollfd fds[] = {
		{ .fd = command->output, .events = POLLIN },
		{ .fd = command->errors, .events = POLLIN },
		{ .fd = kernel_log, .events = POLLIN },
		{ .fd = has_input ? command->input : -1, .events = POLLOUT },
		{ .fd = signals, .events = POLLIN },
		{ .fd = host, .events = POLLIN },
	};

	if (poll(fds, sizeof(fds) / sizeof(fds[0]), -1) < 0)
		return;
	if (fds[0].revents)
		forward(&command->output, OUTPUT);
	if (fds[1].revents)
		forward(&command->errors, ERRORS);
	if (fds[2].revents)
		forward(&kernel_log, LOG);
	if (fds[3].revents)
		feed(command);
	if (fds[4].revents)
		reap(command, signals);
	if (fds[5].revents)
		serve_request(command);
}

int main(int argc, char **argv)
{
	static struct command command = { .input = -1, .output = -1, .errors = -1 };
	sigset_t child;
	int signals;

	if (argc != 2)
		errx(2, "usage: agent PORT");
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	signal(SIGPIPE, SIG_IGN);

	signals = signalfd(-1, &child, SFD_CLOEXEC);
	kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	host = open(argv[1], O_RDWR | O_CLOEXEC);
	if (signals < 0 || kernel_log < 0 || host < 0)
		err(1, "starting");

	/* What the kernel said while it booted is not about any command. */
	lseek(kernel_log, 0, SEEK_END);
	send_frame(READY, NULL, 0);
	for (;;)
		serve(&command, signals);
}
