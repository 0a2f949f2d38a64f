// SPDX-License-Identifier: MIT
/* The convolutions that the firmware refuses. */
#include "tests/engines/refusals.h"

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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
