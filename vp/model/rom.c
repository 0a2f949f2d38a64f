// SPDX-License-Identifier: MIT
/*
 * The configuration ROM of register map v2.
 *
 * NVIDIA's RTL holds nv_small's values whatever it is built as. Those are given here as they are,
 * doubtful ones included, but sizes and throughputs follow the configuration.
 */
#include "vp/model/core.h"

#define DESCRIPTOR(unit, length) ((length) << 16 | (unit))
#define TYPE_INT8 0x10
#define SDP_CAP_LUT BIT(2)
#define SDP_CAP_EW BIT(5)

#define AT(name) [CFGROM_##name / 4]

static const u32 constants[CFGROM_END_OF_LIST / 4] = {
	AT(HW_VERSION) = 0x10001,
	AT(GLB_DESC) = DESCRIPTOR(1, 0),
	AT(CIF_DESC) = DESCRIPTOR(2, 0x18),
	AT(CIF_BASE_LATENCY) = 0x32,
	AT(CIF_BASE_BURST_LENGTH_MAX) = 0x80,
	AT(CIF_BASE_MEM_ADDR_WIDTH) = 0x400,
	AT(CDMA_DESC) = DESCRIPTOR(3, 0x34),
	AT(CDMA_CAP_COMPAT) = 0x10,
	AT(CDMA_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(CDMA_BASE_WEIGHT_TYPES) = TYPE_INT8,
	AT(CDMA_IMAGE_IN_FORMATS_PACKED) = 0xcfff001,
	AT(CDMA_IMAGE_IN_FORMATS_SEMI) = 3,
	AT(CBUF_DESC) = DESCRIPTOR(4, 0x18),
	AT(CBUF_BASE_CDMA_ID) = 3,
	AT(CSC_DESC) = DESCRIPTOR(5, 0x30),
	AT(CSC_CAP_COMPAT) = 0x10,
	AT(CSC_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(CSC_BASE_WEIGHT_TYPES) = TYPE_INT8,
	AT(CSC_BASE_CDMA_ID) = 3,
	AT(CMAC_A_DESC) = DESCRIPTOR(6, 0x1c),
	AT(CMAC_A_CAP_COMPAT) = 0x10,
	AT(CMAC_A_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(CMAC_A_BASE_WEIGHT_TYPES) = TYPE_INT8,
	AT(CMAC_A_BASE_CDMA_ID) = 3,
	AT(CMAC_B_DESC) = DESCRIPTOR(6, 0x1c),
	AT(CMAC_B_CAP_COMPAT) = 0x10,
	AT(CMAC_B_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(CMAC_B_BASE_WEIGHT_TYPES) = TYPE_INT8,
	AT(CMAC_B_BASE_CDMA_ID) = 3,
	AT(CACC_DESC) = DESCRIPTOR(7, 0x20),
	AT(CACC_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(CACC_BASE_WEIGHT_TYPES) = TYPE_INT8,
	AT(CACC_BASE_CDMA_ID) = 3,
	AT(SDP_RDMA_DESC) = DESCRIPTOR(8, 0xe),
	AT(SDP_RDMA_BASE_SDP_ID) = 9,
	AT(SDP_DESC) = DESCRIPTOR(9, 0x20),
	AT(SDP_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(SDP_BASE_WEIGHT_TYPES) = TYPE_INT8,
	AT(SDP_BASE_CDMA_ID) = 3,
	AT(PDP_RDMA_DESC) = DESCRIPTOR(10, 0xe),
	AT(PDP_RDMA_BASE_PDP_ID) = 11,
	AT(PDP_DESC) = DESCRIPTOR(11, 0x10),
	AT(PDP_BASE_FEATURE_TYPES) = TYPE_INT8,
	AT(CDP_RDMA_DESC) = DESCRIPTOR(12, 0xe),
	AT(CDP_RDMA_BASE_CDP_ID) = 13,
	AT(CDP_DESC) = DESCRIPTOR(13, 0x10),
	AT(CDP_BASE_FEATURE_TYPES) = TYPE_INT8,
};

static u32 size_at(const struct dla_config *config, u32 offset)
{
	switch (offset) {
	case CFGROM_CDMA_BASE_ATOMIC_C:
	case CFGROM_CSC_BASE_ATOMIC_C:
	case CFGROM_CMAC_A_BASE_ATOMIC_C:
	case CFGROM_CMAC_B_BASE_ATOMIC_C:
	case CFGROM_CACC_BASE_ATOMIC_C:
		return config->atomic_c;
	case CFGROM_CDMA_BASE_ATOMIC_K:
	case CFGROM_CSC_BASE_ATOMIC_K:
	case CFGROM_CMAC_A_BASE_ATOMIC_K:
	case CFGROM_CMAC_B_BASE_ATOMIC_K:
	case CFGROM_CACC_BASE_ATOMIC_K:
		return config->atomic_k;
	case CFGROM_CDMA_BASE_ATOMIC_M:
	case CFGROM_CSC_BASE_ATOMIC_M:
	case CFGROM_SDP_RDMA_BASE_ATOMIC_M:
	case CFGROM_PDP_RDMA_BASE_ATOMIC_M:
	case CFGROM_CDP_RDMA_BASE_ATOMIC_M:
		return config->atom_size;
	case CFGROM_CDMA_BASE_CBUF_BANK_NUM:
	case CFGROM_CBUF_BASE_CBUF_BANK_NUM:
	case CFGROM_CSC_BASE_CBUF_BANK_NUM:
		return config->cbuf_banks;
	case CFGROM_CDMA_BASE_CBUF_BANK_WIDTH:
	case CFGROM_CBUF_BASE_CBUF_BANK_WIDTH:
	case CFGROM_CSC_BASE_CBUF_BANK_WIDTH:
		return config->cbuf_bank_width;
	case CFGROM_CDMA_BASE_CBUF_BANK_DEPTH:
	case CFGROM_CBUF_BASE_CBUF_BANK_DEPTH:
	case CFGROM_CSC_BASE_CBUF_BANK_DEPTH:
		return config->cbuf_bank_depth;
	default:
		return offset / 4 < ARRAY_SIZE(constants) ? constants[offset / 4] : 0;
	}
}

static u32 value_at(const struct dla_config *config, u32 offset)
{
	switch (offset) {
	case CFGROM_CIF_BASE_WIDTH:
		return config->memory_width / 8;
	case CFGROM_SDP_CAP_COMPAT:
		return 0x18 | (config->features & DLA_HAS_SDP_LUT ? SDP_CAP_LUT : 0) |
		       (config->features & DLA_HAS_SDP_Y ? SDP_CAP_EW : 0);
	case CFGROM_SDP_BS_THROUGHPUT:
	case CFGROM_SDP_BN_THROUGHPUT:
		return config->sdp_x_throughput;
	case CFGROM_SDP_EW_THROUGHPUT:
		return config->sdp_y_throughput;
	case CFGROM_PDP_BASE_THROUGHPUT:
		return config->pdp_throughput;
	case CFGROM_CDP_BASE_THROUGHPUT:
		return config->cdp_throughput;
	default:
		return size_at(config, offset);
	}
}

u32 rom_read(const struct model *model, u32 offset)
{
	if (model->options.rom == ROM_ABSENT)
		return 0;
	if (model->options.rom == ROM_STOCK)
		return value_at(dla_config_by_name("nv_small"), offset);
	return value_at(model->config, offset);
}
