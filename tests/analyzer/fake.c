// SPDX-License-Identifier: MIT
#include "tests/analyzer/fake.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static uint64_t fake_now(struct generator *generator)
{
	return ((struct fake *)generator)->now_ns;
}

static enum load_event fake_reserve(struct generator *generator, unsigned int count)
{
	struct fake *fake = (struct fake *)generator;

	assert_int_equal(fake->sent, fake->collected);
	assert_in_range(count, 1, FAKE_QUEUE);
	fake->reserved = count;
	return LOAD_OK;
}

static uint64_t hardware_time(const struct fake *fake, uint64_t start_ns)
{
	bool stalls = fake->stall_every && fake->sent % fake->stall_every == 0;
	size_t second = 0;

	while (second < start_ns / SECOND && fake->hardware_ms[second + 1] > 0)
		second++;
	return (uint64_t)(fake->hardware_ms[second] * MS) + (stalls ? fake->stall_ns : 0);
}

static enum load_event fake_send(struct generator *generator, uint64_t due_ns)
{
	struct fake *fake = (struct fake *)generator;
	uint64_t start_ns = fake->idle_ns > fake->now_ns ? fake->idle_ns : fake->now_ns;

	assert_true(due_ns <= fake->now_ns);
	assert_true(fake->sent - fake->collected < fake->reserved);
	fake->idle_ns = start_ns + hardware_time(fake, start_ns);
	fake->queue[fake->sent % FAKE_QUEUE] = (struct completion){
		.due_ns = due_ns,
		.sent_ns = fake->now_ns,
		.finished_ns = fake->idle_ns + fake->cpu_ns,
		.queue_ns = start_ns - fake->now_ns,
		.hardware_ns = fake->idle_ns - start_ns,
		.cpu_ns = fake->cpu_ns,
	};
	if (fake->sent < FAKE_LOG)
		fake->due_ns[fake->sent] = due_ns;
	if (++fake->sent - fake->collected > fake->most_in_flight)
		fake->most_in_flight = fake->sent - fake->collected;
	return LOAD_OK;
}

static enum load_event fake_wait(struct generator *generator, uint64_t until_ns,
				 struct completion *request)
{
	struct fake *fake = (struct fake *)generator;
	const struct completion *next = &fake->queue[fake->collected % FAKE_QUEUE];
	bool finishes = fake->collected < fake->sent && next->finished_ns <= until_ns;
	uint64_t wake_ns = finishes ? next->finished_ns : until_ns + fake->oversleep_ns;

	assert_true(finishes || until_ns != NO_DEADLINE);
	if (fake->stop_ns && wake_ns > fake->stop_ns) {
		fake->now_ns = fake->stop_ns;
		return fake->stop_event;
	}
	if (wake_ns > fake->now_ns)
		fake->now_ns = wake_ns;
	if (!finishes)
		return LOAD_TIMED_OUT;
	*request = *next;
	fake->collected++;
	return LOAD_OK;
}

void fake_init(struct fake *fake)
{
	*fake = (struct fake){ .generator = { fake_now, fake_reserve, fake_send, fake_wait } };
}
