// SPDX-License-Identifier: MIT
#include "tests/unit/model_bench.h"

#include <stdio.h>

#define MAX_VIOLATIONS 8

struct model *model;
u8 memory[MEMORY_SIZE];

static const struct dla_config *bench_config;
static char violations[MAX_VIOLATIONS][MODEL_TEXT_SIZE];
static unsigned int num_violations, num_expected;

static u8 *locate(u64 address, size_t size)
{
	u64 offset = address - MEMORY_BASE;

	return offset < MEMORY_SIZE && size <= MEMORY_SIZE - offset ? memory + offset : NULL;
}

static bool read_memory(void *context, unsigned int port, u64 address, void *data, size_t size)
{
	const u8 *from = locate(address, size);

	(void)context;
	(void)port;
	return from && memcpy(data, from, size);
}

static bool write_memory(void *context, unsigned int port, u64 address, const void *data,
			 size_t size)
{
	u8 *to = locate(address, size);

	(void)context;
	(void)port;
	return to && memcpy(to, data, size);
}

static void note_violation(void *context, const char *text)
{
	(void)context;
	if (num_violations < MAX_VIOLATIONS)
		snprintf(violations[num_violations++], MODEL_TEXT_SIZE, "%s", text);
}

static void stop(void)
{
	bool unexpected = num_expected < num_violations;
	const char *text = unexpected ? violations[num_expected] : "";

	model_destroy(model);
	model = NULL;
	num_violations = num_expected = 0;
	if (unexpected)
		fail_msg("unexpected violation: %s", text);
}

void bench_start(const char *config, const char *options)
{
	const struct model_host host = { .read = read_memory,
					 .write = write_memory,
					 .violation = note_violation };

	stop();
	memset(memory, 0, sizeof(memory));
	bench_config = dla_config_by_name(config);
	model = model_create(bench_config, &host);
	assert_non_null(model);
	configure(options);
}

int bench_setup(void **state)
{
	(void)state;
	bench_start("nv_full", "");
	return 0;
}

int bench_teardown(void **state)
{
	(void)state;
	stop();
	return 0;
}

void configure(const char *options)
{
	char error[MODEL_TEXT_SIZE];

	if (!model_configure(model, options, error))
		fail_msg("%s", error);
}

u32 bench_read(enum dla_block block, u32 offset)
{
	return model_read(model, dla_block_base(bench_config, block) + offset);
}

void bench_write(enum dla_block block, u32 offset, u32 value)
{
	model_write(model, dla_block_base(bench_config, block) + offset, value);
}

void select_group(unsigned int group)
{
	for (int block = DLA_BLOCK_CDMA; block <= DLA_BLOCK_CDP; block++)
		bench_write(block, DLA_S_POINTER, group);
}

static u32 take_status(void)
{
	u32 status = GET(GLB, S_INTR_STATUS);

	SET(GLB, S_INTR_STATUS, status);
	return status;
}

u32 take_interrupt(void)
{
	assert_int_equal(model_wait(model, MODEL_NEVER), MODEL_INTERRUPT);
	return take_status();
}

u32 settle(void)
{
	while (model_step(model, MODEL_NEVER))
		;
	return take_status();
}

void expect_violation(const char *text)
{
	if (num_expected == num_violations)
		fail_msg("no violation says \"%s\"", text);
	if (!strstr(violations[num_expected], text))
		fail_msg("\"%s\" does not say \"%s\"", violations[num_expected], text);
	num_expected++;
}

void expect_hang(const char *text)
{
	char reason[MODEL_TEXT_SIZE];

	settle();
	assert_int_equal(model_wait(model, MODEL_NEVER), MODEL_HUNG);
	model_explain(model, reason);
	if (!strstr(reason, text))
		fail_msg("\"%s\" does not say \"%s\"", reason, text);
}

void queue_bdma(u32 from, u32 to)
{
	SET(BDMA, CFG_SRC_ADDR_LOW, MEMORY_BASE + from);
	SET(BDMA, CFG_DST_ADDR_LOW, MEMORY_BASE + to);
	SET(BDMA, CFG_OP, 1);
}

void start_bdma(u32 from, u32 to)
{
	queue_bdma(from, to);
	SET(BDMA, CFG_LAUNCH0, 1);
}

static void program_sdp(u32 to, bool flying, u32 channels)
{
	SET(SDP, D_FEATURE_MODE_CFG, flying);
	SET(SDP, D_DATA_CUBE_CHANNEL, channels - 1);
	SET(SDP, D_DST_BASE_ADDR_LOW, MEMORY_BASE + to);
	SET(SDP, D_DST_LINE_STRIDE, ATOM);
	SET(SDP, D_DST_SURFACE_STRIDE, ATOM);
	SET(SDP, D_DST_DMA_CFG, DLA_RAM_MC);
	SET(SDP, D_DP_BS_CFG, SDP_D_DP_BS_CFG__BS_BYPASS);
	SET(SDP, D_DP_BN_CFG, SDP_D_DP_BN_CFG__BN_BYPASS);
	SET(SDP, D_DP_EW_CFG, SDP_D_DP_EW_CFG__EW_BYPASS);
	SET(SDP, D_CVT_SCALE, 1);
}

void program_sdp_copy(u32 from, u32 to)
{
	program_sdp(to, false, bench_config->atom_size);
	SET(SDP_RDMA, D_FEATURE_MODE_CFG, 0);
	SET(SDP_RDMA, D_DATA_CUBE_CHANNEL, bench_config->atom_size - 1);
	SET(SDP_RDMA, D_SRC_BASE_ADDR_LOW, MEMORY_BASE + from);
	SET(SDP_RDMA, D_SRC_LINE_STRIDE, ATOM);
	SET(SDP_RDMA, D_SRC_SURFACE_STRIDE, ATOM);
	SET(SDP_RDMA, D_SRC_DMA_CFG, DLA_RAM_MC);
	SET(SDP_RDMA, D_BRDMA_CFG, SDP_RDMA_D_BRDMA_CFG__BRDMA_DISABLE);
	SET(SDP_RDMA, D_NRDMA_CFG, SDP_RDMA_D_NRDMA_CFG__NRDMA_DISABLE);
	SET(SDP_RDMA, D_ERDMA_CFG, SDP_RDMA_D_ERDMA_CFG__ERDMA_DISABLE);
}

void start_sdp_copy(u32 from, u32 to)
{
	program_sdp_copy(from, to);
	ENABLE(SDP);
	ENABLE(SDP_RDMA);
}

void program_conv(u32 from, u32 weights, u32 to)
{
	program_sdp(to, true, 1);
	SET(CDMA, D_MISC_CFG, 0);
	SET(CDMA, D_DATAIN_SIZE_1, ATOM - 1);
	SET(CDMA, D_DAIN_RAM_TYPE, DLA_RAM_MC);
	SET(CDMA, D_DAIN_ADDR_LOW_0, MEMORY_BASE + from);
	SET(CDMA, D_LINE_STRIDE, ATOM);
	SET(CDMA, D_SURF_STRIDE, ATOM);
	SET(CDMA, D_WEIGHT_SIZE_0, ATOM - 1);
	SET(CDMA, D_WEIGHT_RAM_TYPE, DLA_RAM_MC);
	SET(CDMA, D_WEIGHT_ADDR_LOW, MEMORY_BASE + weights);
	SET(CDMA, D_WEIGHT_BYTES, 128);
	SET(CSC, D_MISC_CFG, 0);
	SET(CSC, D_DATAIN_SIZE_EXT_1, ATOM - 1);
	SET(CSC, D_WEIGHT_SIZE_EXT_1, ATOM - 1);
	SET(CSC, D_WEIGHT_BYTES, 128);
	SET(CSC, D_ATOMICS, 0);
	SET(CSC, D_RELEASE, 0);
	SET(CMAC_A, D_MISC_CFG, 0);
	SET(CMAC_B, D_MISC_CFG, 0);
	SET(CACC, D_MISC_CFG, 0);
	SET(CACC, D_LINE_STRIDE, ATOM);
	SET(CACC, D_SURF_STRIDE, ATOM);
}

void enable_conv(void)
{
	GET(CDMA, S_CBUF_FLUSH_STATUS);
	ENABLE(SDP);
	ENABLE(CACC);
	ENABLE(CMAC_A);
	ENABLE(CMAC_B);
	ENABLE(CSC);
	ENABLE(CDMA);
}
