// SPDX-License-Identifier: MIT
/* <nvdla_os_inf.h>: memory, time and threads. */
#include <errno.h>
#include <nvdla_os_inf.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void *NvDlaAlloc(size_t size)
{
	return malloc(size);
}

void NvDlaFree(void *memory)
{
	free(memory);
}

void NvDlaMemset(void *memory, NvU8 byte, size_t size)
{
	if (memory)
		memset(memory, byte, size);
}

void NvDlaDebugPrintf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
}

NvU32 NvDlaGetTimeMS(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (NvU32)now.tv_sec * 1000 + (NvU32)(now.tv_nsec / 1000000);
}

void NvDlaSleepMS(NvU32 milliseconds)
{
	struct timespec left = { milliseconds / 1000, milliseconds % 1000 * 1000000L };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

struct thread {
	NvDlaThread record;
	pthread_t id;
	NvDlaThreadFunction function;
	void *argument;
};

static void *start_thread(void *context)
{
	struct thread *thread = context;

	thread->function(thread->argument);
	return NULL;
}

NvDlaError NvDlaThreadCreate(NvDlaThreadFunction function, void *argument,
			     NvDlaThreadHandle *thread)
{
	struct thread *created;

	if (!function || !thread)
		return NvDlaError_BadParameter;
	created = malloc(sizeof(*created));
	if (!created)
		return NvDlaError_InsufficientMemory;
	*created = (struct thread){ { &created->id }, .function = function, .argument = argument };
	*thread = &created->record;
	if (!pthread_create(&created->id, NULL, start_thread, created))
		return NvDlaSuccess;
	*thread = NULL;
	free(created);
	return NvDlaError_InsufficientMemory;
}

void NvDlaThreadJoin(NvDlaThreadHandle thread)
{
	if (thread && !pthread_join(*(pthread_t *)thread->handle, NULL))
		free(thread);
}

void NvDlaThreadYield(void)
{
	sched_yield();
}
