// SPDX-License-Identifier: MIT
#include "tests/unit/post_rig.h"

static bool read_memory(void *context, unsigned int port, u64 address, void *data, size_t size)
{
	struct rig *rig = context;

	(void)port;
	if (size > RIG_MEMORY || address > RIG_MEMORY - size)
		return false;
	memcpy(data, rig->bytes + address, size);
	rig->bytes_read += size;
	/* Strides of zero could otherwise make an operation of any length out of little memory. */
	return rig->bytes_read <= RIG_MEMORY;
}

static bool write_memory(void *context, unsigned int port, u64 address, const void *data,
			 size_t size)
{
	struct rig *rig = context;

	(void)port;
	if (size > RIG_MEMORY || address > RIG_MEMORY - size)
		return false;
	memcpy(rig->bytes + address, data, size);
	rig->bytes_written += size;
	return true;
}

void rig_set(struct rig *rig, u32 offset, u32 value)
{
	model_write(rig->model, dla_block_base(rig->config, rig->main) + offset, value);
}

u32 rig_get(struct rig *rig, u32 offset)
{
	return model_read(rig->model, dla_block_base(rig->config, rig->main) + offset);
}

void rig_set_reader(struct rig *rig, u32 offset, u32 value)
{
	model_write(rig->model, dla_block_base(rig->config, rig->reader) + offset, value);
}

u32 rig_get_reader(struct rig *rig, u32 offset)
{
	return model_read(rig->model, dla_block_base(rig->config, rig->reader) + offset);
}

void rig_destroy(struct rig *rig)
{
	if (rig->model)
		model_destroy(rig->model);
	memset(rig, 0, sizeof(*rig));
}

static void create(struct rig *rig, const char *config, enum dla_block main, enum dla_block reader)
{
	const struct model_host host = { .context = rig,
					 .read = read_memory,
					 .write = write_memory };

	rig_destroy(rig);
	rig->config = dla_config_by_name(config);
	rig->model = model_create(rig->config, &host);
	rig->main = main;
	rig->reader = reader;
}

typedef void setter(struct rig *rig, u32 offset, u32 value);

/* In every block, these registers follow each other in this order. */
static void set_size(struct rig *rig, setter *set, u32 offset, struct cube cube)
{
	set(rig, offset, cube.width - 1);
	set(rig, offset + 4, cube.height - 1);
	set(rig, offset + 8, cube.channels - 1);
}

static void set_place(struct rig *rig, setter *set, u32 offset, struct cube cube, u32 address)
{
	set(rig, offset, address);
	set(rig, offset + 8, cube.width * rig->config->atom_size);
	set(rig, offset + 12, cube.height * cube.width * rig->config->atom_size);
}

void rig_sdp(struct rig *rig, const char *config, struct cube cube)
{
	create(rig, config, DLA_BLOCK_SDP, DLA_BLOCK_SDP_RDMA);
	set_size(rig, rig_set_reader, SDP_RDMA_D_DATA_CUBE_WIDTH, cube);
	set_place(rig, rig_set_reader, SDP_RDMA_D_SRC_BASE_ADDR_LOW, cube, RIG_INPUT);
	set_place(rig, rig_set_reader, SDP_RDMA_D_BS_BASE_ADDR_LOW, cube, RIG_OPERAND);
	set_place(rig, rig_set_reader, SDP_RDMA_D_EW_BASE_ADDR_LOW, cube, RIG_OPERAND);
	rig_set_reader(rig, SDP_RDMA_D_SRC_DMA_CFG, DLA_RAM_MC);
	rig_set_reader(rig, SDP_RDMA_D_BRDMA_CFG, SDP_RDMA_D_BRDMA_CFG__BRDMA_DISABLE);
	rig_set_reader(rig, SDP_RDMA_D_NRDMA_CFG, SDP_RDMA_D_NRDMA_CFG__NRDMA_DISABLE);
	rig_set_reader(rig, SDP_RDMA_D_ERDMA_CFG, SDP_RDMA_D_ERDMA_CFG__ERDMA_DISABLE);
	rig_set_reader(rig, SDP_RDMA_D_FEATURE_MODE_CFG, cube.precision * 0x54); /* all three */
	rig_set_reader(rig, SDP_RDMA_D_PERF_ENABLE, ~0u);

	set_size(rig, rig_set, SDP_D_DATA_CUBE_WIDTH, cube);
	set_place(rig, rig_set, SDP_D_DST_BASE_ADDR_LOW, cube, RIG_OUTPUT);
	rig_set(rig, SDP_D_DST_DMA_CFG, DLA_RAM_MC);
	rig_set(rig, SDP_D_DP_BS_CFG, SDP_D_DP_BS_CFG__BS_BYPASS);
	rig_set(rig, SDP_D_DP_BN_CFG, SDP_D_DP_BN_CFG__BN_BYPASS);
	rig_set(rig, SDP_D_DP_EW_CFG, SDP_D_DP_EW_CFG__EW_BYPASS);
	rig_set(rig, SDP_D_DATA_FORMAT, cube.precision * 0x5); /* both */
	rig_set(rig, SDP_D_CVT_SCALE, 1);
	rig_set(rig, SDP_D_PERF_ENABLE, ~0u);
}

void rig_pdp(struct rig *rig, const char *config, struct cube cube)
{
	create(rig, config, DLA_BLOCK_PDP, DLA_BLOCK_PDP_RDMA);
	set_size(rig, rig_set_reader, PDP_RDMA_D_DATA_CUBE_IN_WIDTH, cube);
	set_place(rig, rig_set_reader, PDP_RDMA_D_SRC_BASE_ADDR_LOW, cube, RIG_INPUT);
	rig_set_reader(rig, PDP_RDMA_D_SRC_RAM_CFG, DLA_RAM_MC);
	rig_set_reader(rig, PDP_RDMA_D_FLYING_MODE, 1);
	rig_set_reader(rig, PDP_RDMA_D_DATA_FORMAT, cube.precision);

	set_size(rig, rig_set, PDP_D_DATA_CUBE_IN_WIDTH, cube);
	set_size(rig, rig_set, PDP_D_DATA_CUBE_OUT_WIDTH, cube);
	set_place(rig, rig_set, PDP_D_DST_BASE_ADDR_LOW, cube, RIG_OUTPUT);
	rig_set(rig, PDP_D_DST_RAM_CFG, DLA_RAM_MC);
	rig_set(rig, PDP_D_OPERATION_MODE_CFG, PDP_D_OPERATION_MODE_CFG__FLYING_MODE | 1);
	rig_set(rig, PDP_D_DATA_FORMAT, cube.precision);
}

void rig_cdp(struct rig *rig, const char *config, struct cube cube)
{
	create(rig, config, DLA_BLOCK_CDP, DLA_BLOCK_CDP_RDMA);
	set_size(rig, rig_set_reader, CDP_RDMA_D_DATA_CUBE_WIDTH, cube);
	set_place(rig, rig_set_reader, CDP_RDMA_D_SRC_BASE_ADDR_LOW, cube, RIG_INPUT);
	rig_set_reader(rig, CDP_RDMA_D_SRC_DMA_CFG, DLA_RAM_MC);
	rig_set_reader(rig, CDP_RDMA_D_DATA_FORMAT, cube.precision);

	set_place(rig, rig_set, CDP_D_DST_BASE_ADDR_LOW, cube, RIG_OUTPUT);
	rig_set(rig, CDP_D_DST_DMA_CFG, DLA_RAM_MC);
	rig_set(rig, CDP_D_DATA_FORMAT, cube.precision);
	rig_set(rig, CDP_D_PERF_ENABLE, ~0u);
}

/* SDP and CDP have these two registers at the same offsets. */
void rig_fill_tables(struct rig *rig, u16 first, u16 step)
{
	for (u32 table = 0; table < 2; table++) {
		rig_set(rig, SDP_S_LUT_ACCESS_CFG,
			SDP_S_LUT_ACCESS_CFG__LUT_ACCESS_TYPE |
				dla_field_put(SDP_S_LUT_ACCESS_CFG__LUT_TABLE_ID, table));
		for (u32 i = 0; i < (table ? LUT_LO_ENTRIES : LUT_LE_ENTRIES); i++)
			rig_set(rig, SDP_S_LUT_ACCESS_DATA, (u16)(first + i * step));
	}
}

bool rig_run(struct rig *rig)
{
	enum model_state state;

	if (rig->main == DLA_BLOCK_PDP)
		rig_set(rig, PDP_D_OP_ENABLE, 1);
	else
		rig_set(rig, rig->main == DLA_BLOCK_SDP ? SDP_D_OP_ENABLE : CDP_D_OP_ENABLE, 1);
	rig_set_reader(rig, SDP_RDMA_D_OP_ENABLE, 1); /* the same in all three */

	state = model_wait(rig->model, MODEL_NEVER);
	model_first_violation(rig->model, rig->violation);
	return state == MODEL_INTERRUPT && !rig->violation[0];
}
