// SPDX-License-Identifier: MIT
/*
 * No register values may crash SDP, PDP or CDP. The first bytes choose a working operation, and
 * the rest overwrite its registers and serve as its data.
 */
#include "tests/unit/post_rig.h"

#define HEADER 4
#define WRITE 5 /* a register, then its value */

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void program(struct rig *rig, const u8 header[HEADER])
{
	static void (*const engines[])(struct rig * rig, const char *config,
				       struct cube cube) = { rig_sdp, rig_pdp, rig_cdp };
	u32 config = header[1] % (2 * DLA_NUM_CONFIGS);
	const struct cube cube = {
		.width = 1 + header[2] % 16,
		.height = 1 + header[2] / 16 % 4,
		.channels = 1 + header[3] % 64,
		.precision = config < DLA_NUM_CONFIGS ? PRECISION_INT8 : header[3] / 64 % 3,
	};

	engines[header[0] % 3](rig, config < DLA_NUM_CONFIGS ? dla_configs[config].name : "nv_full",
			       cube);
	if (rig->main != DLA_BLOCK_PDP)
		rig_fill_tables(rig, header[0] << 8, header[1] * header[2]);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct rig rig;

	if (size < HEADER || size > RIG_OPERAND)
		return 0;

	program(&rig, data);
	memcpy(rig.bytes + RIG_INPUT, data, size);
	memcpy(rig.bytes + RIG_OPERAND, data + 1, size - 1);
	for (size_t i = HEADER; i + WRITE <= size; i += WRITE) {
		u32 offset = data[i] % BLOCK_WORDS * 4, value;

		memcpy(&value, data + i + 1, sizeof(value));
		if (data[i] & BLOCK_WORDS)
			rig_set_reader(&rig, offset, value);
		else
			rig_set(&rig, offset, value);
	}

	rig_run(&rig);
	rig_destroy(&rig);
	return 0;
}
