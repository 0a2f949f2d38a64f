// SPDX-License-Identifier: MIT
/* What the host's processors offer the engines: vector instructions, and threads. */
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "vp/model/core.h"

struct job {
	void (*work)(void *argument, u32 index, u32 thread);
	void *argument;
	u32 count;
	atomic_uint next;
};

/* Workers sleep between jobs. The caller works too, and never waits for one to wake up. */
struct workers {
	pthread_mutex_t lock;
	pthread_cond_t job_posted, job_left;
	pthread_t thread[MODEL_MAX_THREADS];
	u32 cpus, started;
	struct job *job;
	u32 places; /* workers that may still join the job */
	u32 working;
	bool stop;
};

enum isa best_isa(void)
{
#if defined(__x86_64__)
	unsigned int eax, ebx, ecx, edx;

	if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
	    !__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_F16C))
		return ISA_PORTABLE;
	if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
	    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
	    __builtin_cpu_supports("avx512vnni"))
		return ISA_AVX512;
	return ISA_AVX2;
#elif defined(__aarch64__)
	return ISA_NEON;
#else
	return ISA_PORTABLE;
#endif
}

/* It needs no lock: model_configure() refuses to change it once there is work. */
enum isa model_isa(const struct model *model)
{
	return model->isa;
}

static void work_on(struct job *job, u32 thread)
{
	for (u32 index; (index = atomic_fetch_add(&job->next, 1)) < job->count;)
		job->work(job->argument, index, thread);
}

static void *worker_main(void *argument)
{
	struct workers *workers = argument;

	pthread_mutex_lock(&workers->lock);
	while (!workers->stop) {
		struct job *job = workers->job;
		u32 thread = workers->places;

		if (!thread) {
			pthread_cond_wait(&workers->job_posted, &workers->lock);
			continue;
		}
		workers->places--;
		workers->working++;
		pthread_mutex_unlock(&workers->lock);
		work_on(job, thread);
		pthread_mutex_lock(&workers->lock);
		if (!--workers->working)
			pthread_cond_signal(&workers->job_left);
	}
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

static struct workers *workers_create(void)
{
	struct workers *workers = calloc(1, sizeof(*workers));
	cpu_set_t cpus;

	if (!workers)
		return NULL;

	workers->cpus = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : CPU_COUNT(&cpus);
	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->job_posted, NULL);
	pthread_cond_init(&workers->job_left, NULL);
	return workers;
}

void workers_destroy(struct workers *workers)
{
	if (!workers)
		return;

	pthread_mutex_lock(&workers->lock);
	workers->stop = true;
	pthread_cond_broadcast(&workers->job_posted);
	pthread_mutex_unlock(&workers->lock);
	for (u32 i = 0; i < workers->started; i++)
		pthread_join(workers->thread[i], NULL);

	pthread_cond_destroy(&workers->job_left);
	pthread_cond_destroy(&workers->job_posted);
	pthread_mutex_destroy(&workers->lock);
	free(workers);
}

/* The workers block all signals, which belong to the program that holds the model. */
static void start_workers(struct workers *workers, u32 wanted)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	while (workers->started < wanted &&
	       !pthread_create(&workers->thread[workers->started], NULL, worker_main, workers))
		workers->started++;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Returns how many threads can help the caller with @count pieces of work. */
static u32 find_helpers(struct model *model, u32 count)
{
	u32 threads;

	if (count < 2 || model->threads == 1)
		return 0;
	if (!model->workers)
		model->workers = workers_create();
	if (!model->workers)
		return 0;

	threads = model->threads ?: model->workers->cpus;
	threads = threads < count ? threads : count;
	threads = threads < MODEL_MAX_THREADS ? threads : MODEL_MAX_THREADS;
	if (model->workers->started < threads - 1)
		start_workers(model->workers, threads - 1);
	return threads - 1;
}

void parallel_for(struct model *model, u32 count,
		  void (*work)(void *argument, u32 index, u32 thread), void *argument)
{
	struct job job = { .work = work, .argument = argument, .count = count };
	u32 helpers = find_helpers(model, count);
	struct workers *workers = model->workers;

	if (!helpers) {
		work_on(&job, 0);
		return;
	}

	pthread_mutex_lock(&workers->lock);
	workers->job = &job;
	workers->places = helpers;
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_broadcast(&workers->job_posted);

	work_on(&job, 0);

	pthread_mutex_lock(&workers->lock);
	workers->places = 0;
	workers->job = NULL;
	while (workers->working)
		pthread_cond_wait(&workers->job_left, &workers->lock);
	pthread_mutex_unlock(&workers->lock);
}
