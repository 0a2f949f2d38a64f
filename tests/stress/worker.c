// SPDX-License-Identifier: MIT
/* One client: random small networks, each run many times and checked every time. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include "tests/scene/parts.h"
#include "tests/scene/run.h"
#include "tests/stress/stress.h"

#define RUNS_OF_A_NETWORK 200

static struct scene *small_network(struct nvdla_device *device, u64 seed)
{
	struct scene *scene =
		scene_create(dla_config_by_name(nvdla_device_get_info(device)->config), seed);
	const struct tensor *tensor = scene_input(scene, PRECISION_INT8, 3, 3, 8, 128);

	for (int layers = scene_random(scene, 1, 3); layers; layers--)
		tensor = scene_random_layer(scene, tensor);
	return scene;
}

static bool is_hardware_failure(int error)
{
	return error == ETIMEDOUT || error == EIO;
}

/* Puts the noise back first, so that a job which did nothing cannot pass. */
static int run_again(const struct scene *scene, const struct scene_run *run, bool blocking)
{
	for (int i = 0; i < scene->num_buffers; i++)
		memcpy(run->memory[i], scene->buffers[i].bytes, scene->buffers[i].size);

	if (blocking)
		return nvdla_request_run(run->request);
	return nvdla_request_submit(run->request) || nvdla_request_wait(run->request, -1);
}

static void exercise(struct tally *tally, struct nvdla_device *device, u64 seed)
{
	struct scene *scene = small_network(device, seed);
	struct scene_run run;
	const char *wrong = scene_load(&run, device, scene);

	for (int i = 0; i < RUNS_OF_A_NETWORK && !wrong && !tally->stop; i++) {
		if (!run_again(scene, &run, i % 4)) {
			wrong = scene_difference(scene, run.memory);
			tally->right += !wrong;
		} else if (is_hardware_failure(errno)) {
			tally->failed++;
		} else {
			wrong = nvdla_last_error();
		}
	}
	if (wrong)
		errx(EXIT_FAILURE, "network %#llx: %s", seed, wrong);

	scene_run_release(&run);
	scene_destroy(scene);
}

void work(struct tally *tally, const char *name, unsigned int seed)
{
	struct nvdla_device *device = nvdla_device_open(name);

	if (!device)
		errx(EXIT_FAILURE, "%s", nvdla_last_error());
	for (u64 network = (u64)seed << 32; !tally->stop; network++)
		exercise(tally, device, network);
	nvdla_device_close(device);
	exit(EXIT_SUCCESS);
}
