// SPDX-License-Identifier: MIT
/* The task that scrubs the convolution buffer, on the model. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "firmware/scrub.h"
#include "tests/scene/rig.h"

#define BANKS 16
#define BANK_SIZE 32768

/* Reads a register of the group that CDMA used first. */
static u32 cdma(struct dla_port *rig, u32 offset)
{
	u32 base = dla_block_base(rig->config, DLA_BLOCK_CDMA);

	model_write(rig->model, base + DLA_S_POINTER, 0);
	return model_read(rig->model, base + offset);
}

/* The model would report a fetch that overflowed its banks, so these fill them exactly. */
static void assert_every_bank_was_filled(struct dla_port *rig)
{
	u32 banks = cdma(rig, CDMA_D_BANK);
	u32 rows = dla_field_get(CDMA_D_DATAIN_SIZE_0__DATAIN_HEIGHT,
				 cdma(rig, CDMA_D_DATAIN_SIZE_0)) +
		   1;

	assert_int_equal(dla_field_get(CDMA_D_BANK__DATA_BANK, banks) + 1, 1);
	assert_int_equal(dla_field_get(CDMA_D_BANK__WEIGHT_BANK, banks) + 1, BANKS - 1);
	assert_int_equal((cdma(rig, CDMA_D_ENTRY_PER_SLICE) + 1) * rows * 128, BANK_SIZE);
	assert_int_equal(cdma(rig, CDMA_D_WEIGHT_BYTES), (BANKS - 1) * BANK_SIZE);
	assert_int_equal(cdma(rig, CDMA_D_WEIGHT_FORMAT), WEIGHT_FORMAT_UNCOMPRESSED);
	assert_false(cdma(rig, CDMA_D_MISC_CFG) &
		     (CDMA_D_MISC_CFG__DATA_REUSE | CDMA_D_MISC_CFG__WEIGHT_REUSE));
}

static size_t fetched;

static bool read_zeros(void *context, unsigned int port, u64 address, void *data, size_t size)
{
	(void)context;
	fetched += size;
	memset(data, 0, size);
	return port == DLA_RAM_MC && address + size <= (u64)(BANKS - 1) * BANK_SIZE;
}

/* The zeros must last for the next time. */
static bool write_behind_them(void *context, unsigned int port, u64 address, const void *data,
			      size_t size)
{
	(void)context;
	(void)data;
	return port == DLA_RAM_MC && address == (u64)(BANKS - 1) * BANK_SIZE && size <= 32;
}

static void the_scrub_fills_every_bank(void **state)
{
	const struct model_host host = { .read = read_zeros, .write = write_behind_them };
	struct dla_port rig = { .config = dla_config_by_name("nv_full") };
	struct dla_buffer buffer = { 0 };

	(void)state;
	rig.model = model_create(rig.config, &host);
	rig.device = dla_device_create(&rig, rig.config);
	if (dla_device_attach(rig.device, &rig.fault) ||
	    dla_scrub_task_create(rig.config, &rig.task, &rig.fault) ||
	    dla_plan_create(rig.config, rig.task, &rig.plan, &rig.fault))
		fail_msg("%s", rig.fault.reason);

	buffer.size = dla_plan_reach(rig.plan)->end;
	rig.job = (struct dla_job){ .plan = rig.plan, .buffers = &buffer };
	assert_int_equal(dla_job_prepare(&rig.job, &rig.fault), 0);
	assert_true(rig_finish(&rig, dla_device_start(rig.device, &rig.job)) & DLA_JOB_ENDED);
	assert_int_equal(model_counts(rig.model).violations, 0);
	assert_int_equal(fetched, BANKS * BANK_SIZE);
	assert_every_bank_was_filled(&rig);

	dla_plan_free(rig.plan);
	dla_task_free(rig.task);
	dla_device_free(rig.device);
	model_destroy(rig.model);
}

/* The scrub's shape suits that one's buffer. */
static void only_nv_full_has_compression(void **state)
{
	(void)state;
	for (u32 i = 0; i < DLA_NUM_CONFIGS; i++)
		if (dla_configs[i].features & DLA_HAS_COMPRESSION)
			assert_string_equal(dla_configs[i].name, "nv_full");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_scrub_fills_every_bank),
		cmocka_unit_test(only_nv_full_has_compression),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
