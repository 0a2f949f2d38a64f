// SPDX-License-Identifier: MIT
#include "umd/cli/profile/profile.h"

#include <stdlib.h>

int profile_load_inputs(struct profile *profile)
{
	const struct session *session = &profile->session;

	if (profile->inputs.num_paths)
		return inputs_load(&profile->inputs, 0, session->request);
	for (unsigned int i = 0; i < nvdla_network_count_tensors(session->network, NVDLA_INPUT);
	     i++)
		if (!nvdla_request_map(session->request, NVDLA_INPUT, i))
			return report_library_error(session->path);
	return 0;
}

static int run_profile(struct profile *profile)
{
	struct session *session = &profile->session;
	int status;

	if (!profile->options.instruments)
		return cli_usage_error("only --instruments works so far");
	status = session_read(session, profile->options.loadable);
	if (!status && profile->inputs.num_paths)
		status = inputs_plan(&profile->inputs, session->loadable);
	if (status)
		return status;
	session->device = nvdla_device_open(profile->options.device);
	if (!session->device)
		return report_library_error(NULL);
	profile->measure = (struct nvdla_measure){
		.counters = (1ULL << nvdla_device_get_info(session->device)->num_counters) - 1,
		.last_op = UINT32_MAX,
		.engines = (1 << DLA_OP_NUM) - 1,
	};
	return profile_benchmark(profile);
}

int cmd_profile(int argc, char **argv)
{
	struct profile profile = { 0 };
	int status = profile_parse_options(&profile, argc, argv);

	if (!status && !profile.options.help)
		status = run_profile(&profile);
	session_close(&profile.session);
	inputs_free(&profile.inputs);
	free(profile.options.choices);
	free(profile.options.metric_files);
	free(profile.options.outputs);
	return status;
}
