// SPDX-License-Identifier: MIT
/*
 * Each case takes a task that is accepted, changes one field, and expects a refusal with the
 * right errno that names the operation and the field.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/engines/cage.h"

static struct draft draft;
static struct cage cage;

#define OP(index, engine) (draft.operations[index].engine##_op)
#define SURFACE(index, engine) (draft.surfaces[index].engine##_surface)

static const struct size small = { 9, 7, 40 };
static const struct window three = { .width = 3, .height = 3 };

static void begin(const char *config)
{
	draft_begin(&draft, dla_config_by_name(config));
}

static void expect_accepted(void)
{
	int error = cage_plan(&cage, &draft, draft.config);

	cage_release(&cage);
	if (error)
		fail_msg("%s", cage.fault.reason);
}

static void expect_refused_on(const struct dla_config *config, int error, int operation,
			      const char *field)
{
	int result = cage_plan(&cage, &draft, config);

	cage_release(&cage);
	if (result != -error || cage.fault.operation != operation ||
	    strcmp(cage.fault.field, field) != 0)
		fail_msg("expected %d for %s of operation %d, but got %d: %s", -error, field,
			 operation, result, cage.fault.reason);
}

static void expect_said(const char *text)
{
	if (!strstr(cage.fault.reason, text))
		fail_msg("\"%s\" is not in: %s", text, cage.fault.reason);
}

/* Tries one change, and takes it back. */
static void try_change(void *place, size_t size, s64 value, int error, int operation,
		       const char *field)
{
	s64 saved = 0;

	expect_accepted();
	memcpy(&saved, place, size);
	memcpy(place, &value, size);
	expect_refused_on(draft.config, error, operation, field);
	memcpy(place, &saved, size);
}

#define CHANGE(place, value, error, operation, field)                                              \
	try_change((u8 *)&(place), sizeof(place), value, error, operation, field)

/* For a refusal that names the very field that was changed. */
#define BAD_OP(index, engine, field, value)                                                        \
	CHANGE(OP(index, engine).field, value, EINVAL, index, #field)
#define BAD_SURFACE(index, engine, field, value)                                                   \
	CHANGE(SURFACE(index, engine).field, value, EINVAL, index, #field)

static void add_conv(struct conv_layer layer)
{
	layer.input = layer.input.width ? layer.input : small;
	layer.window = layer.window.width ? layer.window : three;
	layer.kernels = layer.kernels ?: 20;
	draft_conv(&draft, &layer);
}

static void conv_fields_fit_their_registers(void **state)
{
	(void)state;
	begin("nv_full");
	add_conv((struct conv_layer){ 0 });
	BAD_OP(0, conv, conv_mode, 2);
	BAD_OP(0, conv, data_format, FORMAT_FEATURE + 1);
	BAD_OP(0, conv, weight_format, 2);
	BAD_OP(0, conv, in_precision, 3);
	BAD_OP(0, conv, batch, 0);
	BAD_OP(0, conv, batch, 33);
	BAD_OP(0, conv, conv_stride_x, 0);
	BAD_OP(0, conv, conv_stride_y, 9);
	BAD_OP(0, conv, dilation_x, 33);
	BAD_OP(0, conv, pad_x_left, 32);
	BAD_OP(0, conv, pad_y_bottom, 64);
	BAD_OP(0, conv, kernel_height_csc, 33);
	BAD_OP(0, conv, post_extension, 1);
	BAD_OP(0, conv, fetch_grain, 0);
	BAD_OP(0, conv, out_cvt.truncate, 32);
	BAD_OP(0, conv, out_cvt.scale, 2);
	BAD_OP(0, conv, out_cvt.offset, -1);
	BAD_SURFACE(0, conv, src_data.width, 0);
	BAD_SURFACE(0, conv, dst_data.channel, 8193);
	expect_said("operation 0 (CONV): dst_data.channel is 8193");
}

static void conv_blocks_must_agree(void **state)
{
	(void)state;
	begin("nv_small");
	add_conv((struct conv_layer){ 0 });
	BAD_OP(0, conv, input_width_csc, 8);
	BAD_OP(0, conv, input_channel_csc, 39);
	BAD_OP(0, conv, kernel_channel_csc, 39);
	BAD_OP(0, conv, input_width_cmac, 6);
	BAD_OP(0, conv, input_height_cmac, 6);
	BAD_OP(0, conv, bytes_per_kernel, 361);
	BAD_OP(0, conv, entry_per_slice, 46);
	BAD_OP(0, conv, release, 8);
	BAD_SURFACE(0, conv, dst_data.width, 8);
	BAD_SURFACE(0, conv, weight_data.size, 7208);
	CHANGE(SURFACE(0, conv).src_data.height, 6, EINVAL, 0, "input_height_csc");
	CHANGE(OP(0, conv).pad_y_top, 1, EINVAL, 0, "dst_data.height");
}

static void cubes_need_sound_strides_and_addresses(void **state)
{
	(void)state;
	begin("nv_small");
	add_conv((struct conv_layer){ 0 });
	BAD_SURFACE(0, conv, src_data.line_stride, 64);
	BAD_SURFACE(0, conv, src_data.line_stride, 76);
	BAD_SURFACE(0, conv, src_data.surf_stride, 496);
	CHANGE(SURFACE(0, conv).src_data.surf_stride, 0x40000000, EINVAL, 0, "src_data");
	CHANGE(SURFACE(0, conv).src_data.offset, 4, EINVAL, 0, "src_data");
	CHANGE(SURFACE(0, conv).src_data.type, DLA_MEM_HW, EINVAL, 0, "src_data");
	CHANGE(SURFACE(0, conv).weight_data.address, -1, EINVAL, 0, "weight_data");
	CHANGE(SURFACE(0, conv).weight_data.type, DLA_MEM_CV, EOPNOTSUPP, 0, "weight_data");
}

static void conv_must_fit_the_buffer(void **state)
{
	(void)state;
	begin("nv_small");
	add_conv((struct conv_layer){ .input = { 9, 7, 128 }, .weight_banks = 3 });
	BAD_OP(0, conv, data_bank, 1);
	BAD_OP(0, conv, weight_bank, 2);
	CHANGE(OP(0, conv).skip_weight_rls, 1, EINVAL, 0, "weight_bank");
	CHANGE(OP(0, conv).weight_bank, 31, EOPNOTSUPP, 0, "data_bank");
	expect_said("need 33 buffer banks, and this nv_small has 32");

	/* A group of kernels may fill its banks exactly, as in ResNet-50. */
	begin("nv_small");
	add_conv((struct conv_layer){ .input = { 3, 3, 512 }, .weight_banks = 9 });
	BAD_OP(0, conv, weight_bank, 8);
}

static void conv_reuses_only_what_its_task_left(void **state)
{
	(void)state;
	begin("nv_full");
	add_conv((struct conv_layer){ .weight_banks = 2 });
	add_conv((struct conv_layer){ .weight_banks = 2 });
	BAD_OP(0, conv, data_reuse, 1);
	BAD_OP(0, conv, weight_reuse, 1);
	BAD_OP(2, conv, data_reuse, 1);
	BAD_OP(2, conv, weight_reuse, 1);

	OP(0, conv).skip_weight_rls = OP(2, conv).weight_reuse = 1;
	CHANGE(OP(2, conv).weight_bank, 3, EINVAL, 2, "weight_reuse");
	expect_said("weight_bank differs");

	OP(0, conv).skip_data_rls = OP(2, conv).data_reuse = 1;
	CHANGE(OP(2, conv).data_bank, 2, EINVAL, 2, "data_reuse");

	/* Four rows stay, and three are fetched. */
	OP(0, conv).skip_data_rls = 0;
	OP(0, conv).release = SURFACE(2, conv).src_data.height = 3;
	CHANGE(OP(0, conv).release, 4, EINVAL, 2, "input_height_csc");
}

static void images_must_match_their_format(void **state)
{
	(void)state;
	begin("nv_full");
	add_conv((struct conv_layer){
		.image = true, .format = FORMAT_T_Y8___U8V8_N444, .precision = PRECISION_FP16 });
	BAD_OP(0, conv, in_precision, PRECISION_INT16);
	BAD_OP(0, conv, in_cvt.enable, 0);
	BAD_OP(0, conv, in_cvt.truncate, 64);
	BAD_OP(0, conv, in_cvt.offset, 0x10000);
	BAD_OP(0, conv, kernel_channel_csc, 10);
	BAD_OP(0, conv, pixel_mapping, 1);
	BAD_OP(0, conv, dilation_y, 2);
	BAD_OP(0, conv, batch, 2);
	BAD_OP(0, conv, conv_mode, CONV_MODE_WINOGRAD);
	BAD_SURFACE(0, conv, in_line_uv_stride, 0);
	BAD_SURFACE(0, conv, offset_u, -32);
	BAD_SURFACE(0, conv, offset_u, INT64_MIN);
	CHANGE(OP(0, conv).data_format, FORMAT_T_R8, EINVAL, 0, "src_data.channel");
}

static void dynamic_rois_must_lie_in_the_image(void **state)
{
	(void)state;
	begin("nv_small");
	draft.line_gap = 2;
	add_conv((struct conv_layer){ .image = true, .format = FORMAT_T_A8B8G8R8 });
	draft_roi(&draft, 0, &SURFACE(0, conv).src_data, 5, 1);
	CHANGE(draft.roi.left, 6, EINVAL, 0, "roi");
	CHANGE(draft.roi.top, U32_MAX, EINVAL, 0, "roi");
	BAD_SURFACE(0, conv, src_data.address, 0);
}

static void winograd_needs_whole_tiles(void **state)
{
	(void)state;
	begin("nv_full");
	add_conv((struct conv_layer){ .input = { 9, 7, 32 }, .winograd = true });
	BAD_OP(0, conv, kernel_width_csc, 3);
	BAD_OP(0, conv, input_width_csc, 11);
	BAD_OP(0, conv, input_channel_csc, 64);
	BAD_OP(0, conv, release, 6);
	BAD_OP(0, conv, pra_truncate, 4);
	CHANGE(OP(0, conv).pad_y_top, 1, EINVAL, 0, "input_height_csc");
	BAD_OP(1, sdp, conv_mode, CONV_MODE_DIRECT);
}

static void compressed_weights_need_their_masks(void **state)
{
	(void)state;
	begin("nv_full");
	add_conv((struct conv_layer){ .compressed = true });
	BAD_SURFACE(0, conv, wmb_data.size, 128);
	BAD_SURFACE(0, conv, wmb_data.type, DLA_MEM_CV);
	BAD_SURFACE(0, conv, weight_data.size, 0);
	BAD_SURFACE(0, conv, weight_data.size, 200);
	BAD_SURFACE(0, conv, weight_data.size, 7424);
	CHANGE(SURFACE(0, conv).wgs_data.address, -1, EINVAL, 0, "wgs_data");
	CHANGE(OP(0, conv).weight_bank, 15, EOPNOTSUPP, 0, "data_bank");
}

static void fused_operations_must_agree(void **state)
{
	(void)state;
	begin("nv_full");
	add_conv((struct conv_layer){ .precision = PRECISION_INT16, .batch = 2 });
	CHANGE(SURFACE(1, sdp).src_data.height, 4, EINVAL, 1, "src_data");
	expect_said("is 7x4x20, but CONV sends 7x5x20");
	BAD_OP(1, sdp, src_precision, PRECISION_FP16);
	BAD_OP(1, sdp, dst_precision, PRECISION_INT8);
	BAD_OP(1, sdp, batch_num, 1);
	BAD_OP(1, sdp, batch_stride, 16);
	CHANGE(SURFACE(1, sdp).dst_data.surf_stride, 1152, EINVAL, 1, "dst_data");

	begin("nv_full");
	draft_sdp(&draft, small, PRECISION_INT16, PRECISION_INT16);
	draft_pdp(&draft, &(struct pdp_layer){ .window = three,
					       .precision = PRECISION_INT16,
					       .on_the_fly = true });
	CHANGE(SURFACE(1, pdp).src_data.channel, 39, EINVAL, 1, "src_data");
	BAD_OP(1, pdp, precision, PRECISION_FP16);
	BAD_OP(1, pdp, split_num, 2);
	BAD_OP(0, sdp, dst_precision, PRECISION_FP16);
}

static void sdp_refuses_what_its_units_cannot_do(void **state)
{
	(void)state;
	begin("nv_full");
	draft_sdp(&draft, small, PRECISION_FP16, PRECISION_FP16);
	draft_operand(&draft, 0, 0, SDP_OP_BOTH, SDP_OP_PER_LAYER, PRECISION_FP16);
	draft_operand(&draft, 0, 1, SDP_OP_MUL, SDP_OP_PER_POINT, PRECISION_FP16);
	draft_operand(&draft, 0, 2, SDP_OP_ADD, SDP_OP_PER_KERNEL, PRECISION_FP16);
	BAD_OP(0, sdp, dst_precision, PRECISION_INT8);
	BAD_OP(0, sdp, conv_mode, CONV_MODE_WINOGRAD);
	BAD_OP(0, sdp, batch_num, 2);
	BAD_OP(0, sdp, out_cvt.truncate, 64);
	BAD_OP(0, sdp, x1_op.type, 4);
	BAD_OP(0, sdp, x1_op.mode, 3);
	BAD_OP(0, sdp, x1_op.act, ACTIVATION_LUT);
	BAD_OP(0, sdp, y_op.act, ACTIVATION_PRELU);
	BAD_OP(0, sdp, x1_op.shift_value, 64);
	BAD_OP(0, sdp, x1_op.alu_operand, 0x10000);
	BAD_OP(0, sdp, x1_op.mul_operand, -0x8001);
	BAD_OP(0, sdp, x2_op.precision, PRECISION_INT8);
	BAD_OP(0, sdp, y_op.act, ACTIVATION_RELU);
	BAD_OP(0, sdp, y_op.alu_type, SDP_ALU_OP_EQL);
	BAD_OP(0, sdp, y_op.cvt.alu_cvt.enable, 0);
	BAD_SURFACE(0, sdp, x2_data.line_stride, 300);
	CHANGE(SURFACE(0, sdp).y_data.address, -1, EINVAL, 0, "y_data");
	CHANGE(SURFACE(0, sdp).dst_data.width, 8, EINVAL, 0, "dst_data");

	begin("nv_small");
	draft_sdp(&draft, (struct size){ 1, 1, 40 }, PRECISION_INT8, PRECISION_INT8);
	BAD_SURFACE(0, sdp, dst_data.surf_stride, 16);
	CHANGE(OP(0, sdp).y_op.enable, 1, EOPNOTSUPP, 0, "y_op.enable");
}

static void a_lut_is_never_inherited(void **state)
{
	(void)state;
	begin("nv_large");
	draft_cdp(&draft, small, PRECISION_INT8);
	draft_sdp(&draft, small, PRECISION_INT8, PRECISION_INT8);
	draft_operand(&draft, 1, 2, SDP_OP_NONE, SDP_OP_PER_LAYER, 0)->act = ACTIVATION_LUT;
	OP(1, sdp).lut_index = 1;
	BAD_OP(0, cdp, lut_index, -1);
	BAD_OP(1, sdp, lut_index, -1);
	BAD_OP(1, sdp, lut_index, 2);
	CHANGE(draft.luts[0].method, 2, EINVAL, 0, "lut.method");
	CHANGE(draft.luts[1].hybrid_priority, 2, EINVAL, 1, "lut.hybrid_priority");
}

static void pdp_counts_its_windows(void **state)
{
	(void)state;
	begin("nv_full");
	draft_pdp(&draft, &(struct pdp_layer){ .input = { 20, 7, 8 },
					       .window = three,
					       .precision = PRECISION_FP16,
					       .strip = 5 });
	OP(0, pdp).pool_mode = POOL_MODE_AVG;
	BAD_OP(0, pdp, pool_mode, 3);
	BAD_OP(0, pdp, pool_width, 8);
	BAD_OP(0, pdp, stride_y, 0);
	BAD_OP(0, pdp, pad_left, 3);
	BAD_OP(0, pdp, split_num, 0);
	BAD_OP(0, pdp, partial_in_width_first, 8);
	BAD_OP(0, pdp, partial_in_width_mid, 6);
	BAD_SURFACE(0, pdp, dst_data.width, 19);
	BAD_SURFACE(0, pdp, dst_data.height, 4);
	BAD_SURFACE(0, pdp, dst_data.channel, 9);
	CHANGE(OP(0, pdp).partial_width_last, 4, EINVAL, 0, "dst_data.width");
	CHANGE(OP(0, pdp).partial_in_width_last, 4, EINVAL, 0, "src_data.width");
	CHANGE(OP(0, pdp).padding_value[6], 1, EINVAL, 0, "padding_value");
}

static void pdp_on_the_fly_must_fit_the_line_buffer(void **state)
{
	const struct pdp_layer layer = { .window = three, .on_the_fly = true };

	(void)state;
	begin("nv_small");
	draft_sdp(&draft, (struct size){ 34, 5, 8 }, PRECISION_INT8, PRECISION_INT8);
	draft_pdp(&draft, &layer);
	expect_accepted();

	begin("nv_small");
	draft_sdp(&draft, (struct size){ 35, 5, 8 }, PRECISION_INT8, PRECISION_INT8);
	draft_pdp(&draft, &layer);
	expect_refused_on(draft.config, EINVAL, 1, "dst_data.width");
	expect_said("is 33, but the line buffer holds 32");
}

static void cdp_rubik_and_bdma_check_their_fields(void **state)
{
	(void)state;
	begin("nv_full");
	draft_cdp(&draft, small, PRECISION_INT8);
	BAD_OP(0, cdp, out_precision, PRECISION_INT16);
	BAD_OP(0, cdp, local_size, 4);
	BAD_OP(0, cdp, local_size, 11);
	BAD_OP(0, cdp, in_cvt.truncate, 32);
	CHANGE(SURFACE(0, cdp).dst_data.type, DLA_MEM_HW, EINVAL, 0, "dst_data");

	draft_rubik(&draft, (struct size){ 300, 2, 32 },
		    (struct dla_rubik_op_desc){ RUBIK_MODE_CONTRACT, PRECISION_INT8, 2, 2 });
	BAD_OP(1, rubik, mode, 3);
	BAD_OP(1, rubik, stride_x, 28);
	BAD_OP(1, rubik, stride_y, 0);
	BAD_SURFACE(1, rubik, src_data.channel, 96);
	CHANGE(SURFACE(1, rubik).dst_data.height, 3, EINVAL, 1, "dst_data");

	draft_rubik(&draft, small, (struct dla_rubik_op_desc){ .mode = RUBIK_MODE_SPLIT });
	BAD_SURFACE(2, rubik, dst_data.channel, 8);
	BAD_SURFACE(2, rubik, dst_data.plane_stride, 0);

	draft_bdma(&draft, 2, (struct size){ 2, 3, 2 });
	BAD_SURFACE(3, bdma, num_transfers, 21);
	CHANGE(SURFACE(3, bdma).transfers[1].line_size, 48, EINVAL, 3, "transfers.line_size");
	CHANGE(SURFACE(3, bdma).transfers[1].line_repeat, 0, EINVAL, 3, "transfers.line_repeat");
	CHANGE(SURFACE(3, bdma).transfers[0].source_line, 32, EINVAL, 3, "transfers.source_line");
	CHANGE(SURFACE(3, bdma).transfers[0].destination_surface, 0, EINVAL, 3,
	       "transfers.destination_surface");
}

static void expect_foreign(const char *config, const char *field, const char *needs)
{
	expect_accepted();
	expect_refused_on(dla_config_by_name(config), EOPNOTSUPP, 0, field);
	expect_said(config);
	expect_said(needs);
}

static void a_task_for_other_hardware_says_what_it_needs(void **state)
{
	const struct {
		struct conv_layer layer;
		const char *config, *field, *needs;
	} cases[] = {
		{ { .precision = PRECISION_FP16 }, "nv_large", "in_precision", "fp16" },
		{ { .input = { 9, 7, 32 }, .winograd = true },
		  "nv_large",
		  "conv_mode",
		  "Winograd" },
		{ { .compressed = true }, "nv_large", "weight_format", "compression" },
		{ { .batch = 2 }, "nv_large", "batch", "batches" },
		{ { .kernels = 20 }, "nv_large", "entry_per_slice", "nv_full" },
		{ { .kernels = 20 }, "nv_small", "entry_per_slice", "nv_full" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		begin("nv_full");
		add_conv(cases[i].layer);
		expect_foreign(cases[i].config, cases[i].field, cases[i].needs);
	}

	begin("nv_small");
	draft_cdp(&draft, small, PRECISION_INT8);
	expect_foreign("nv_large", "src_data.line_stride", "atoms of 8 bytes");

	begin("nv_large");
	draft_cdp(&draft, small, PRECISION_INT8);
	expect_foreign("nv_small", "src_data.line_stride", "atoms of 32 bytes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conv_fields_fit_their_registers),
		cmocka_unit_test(conv_blocks_must_agree),
		cmocka_unit_test(cubes_need_sound_strides_and_addresses),
		cmocka_unit_test(conv_must_fit_the_buffer),
		cmocka_unit_test(conv_reuses_only_what_its_task_left),
		cmocka_unit_test(images_must_match_their_format),
		cmocka_unit_test(dynamic_rois_must_lie_in_the_image),
		cmocka_unit_test(winograd_needs_whole_tiles),
		cmocka_unit_test(compressed_weights_need_their_masks),
		cmocka_unit_test(fused_operations_must_agree),
		cmocka_unit_test(sdp_refuses_what_its_units_cannot_do),
		cmocka_unit_test(a_lut_is_never_inherited),
		cmocka_unit_test(pdp_counts_its_windows),
		cmocka_unit_test(pdp_on_the_fly_must_fit_the_line_buffer),
		cmocka_unit_test(cdp_rubik_and_bdma_check_their_fields),
		cmocka_unit_test(a_task_for_other_hardware_says_what_it_needs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
