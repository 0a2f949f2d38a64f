// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "umd/cli/doctor/doctor.h"

#define WIDTH EXERCISE_WIDTH
#define HEIGHT EXERCISE_HEIGHT
#define POINTS ((size_t)WIDTH * HEIGHT)
#define CONV_SHIFT 9
#define SDP_ADDEND 20
#define SDP_FACTOR 3
#define SDP_SHIFT 2

static struct dla_data_cube cube(const struct exercise_task *task, enum exercise_buffer buffer,
				 unsigned int width, unsigned int height)
{
	unsigned int line = width * task->device->atom_size;

	return (struct dla_data_cube){
		.type = buffer == BUFFER_NONE ? DLA_MEM_HW : DLA_MEM_MC,
		.address = (int16_t)(buffer == BUFFER_NONE ? -1 : (int)buffer),
		.size = line * height,
		.width = width,
		.height = height,
		.channel = task->device->atom_size,
		.line_stride = line,
		.surf_stride = line * height,
	};
}

static int16_t add_operation(struct exercise_task *task, unsigned int engine)
{
	int16_t index = (int16_t)task->network.num_operations++;
	struct dla_common_op_desc *node = &task->graph[index];

	*node = (struct dla_common_op_desc){ .index = index,
					     .op_type = engine,
					     .fused_parent.index = -1 };
	for (int i = 0; i < DLA_OP_NUM; i++)
		node->consumers[i].index = -1;
	task->network.op_head[engine] = index;
	return index;
}

static struct dla_sdp_op_desc *add_sdp(struct exercise_task *task, enum exercise_buffer source,
				       uint8_t shift)
{
	int index = add_operation(task, DLA_OP_SDP);

	task->surfaces[index].sdp_surface = (struct dla_sdp_surface_desc){
		.src_data = cube(task, source, WIDTH, HEIGHT),
		.dst_data = cube(task, BUFFER_OUTPUT, WIDTH, HEIGHT),
		.x1_data.address = -1,
		.x2_data.address = -1,
		.y_data.address = -1,
	};
	task->operations[index].sdp_op = (struct dla_sdp_op_desc){
		.batch_num = 1,
		.lut_index = -1,
		.out_cvt = { .enable = 1, .scale = 1, .truncate = shift },
	};
	return &task->operations[index].sdp_op;
}

/* The hardware rounds half away from zero. */
static int8_t shift_to_int8(int value, int shift)
{
	int size = (abs(value) + (1 << shift) / 2) >> shift;

	if (value < 0)
		return (int8_t)(size > -INT8_MIN ? INT8_MIN : -size);
	return (int8_t)(size > INT8_MAX ? INT8_MAX : size);
}

static void describe_copy(struct exercise_task *task)
{
	add_sdp(task, BUFFER_INPUT, 0);
}

static void compute_copy(const struct exercise_data *data)
{
	memcpy(data->output, data->input, POINTS * data->atom);
}

static void describe_bdma(struct exercise_task *task)
{
	struct dla_data_cube all = cube(task, BUFFER_INPUT, WIDTH, HEIGHT);
	int index = add_operation(task, DLA_OP_BDMA);

	task->operations[index].bdma_op.num_transfers = 1;
	task->surfaces[index].bdma_surface.num_transfers = 1;
	task->surfaces[index].bdma_surface.transfers[0] = (struct dla_bdma_transfer_desc){
		.source_address = BUFFER_INPUT,
		.destination_address = BUFFER_OUTPUT,
		.line_size = all.line_stride,
		.line_repeat = HEIGHT,
		.source_line = all.line_stride,
		.destination_line = all.line_stride,
		.surface_repeat = 1,
		.source_surface = all.surf_stride,
		.destination_surface = all.surf_stride,
	};
}

static struct dla_conv_op_desc pointwise_convolution(const struct nvdla_device_info *device)
{
	/* nv_full uses the convolution buffer's entries in pairs. */
	unsigned int entry = device->cbuf_bank_width * (device->register_map == 1 ? 2 : 1);
	unsigned int bank = device->cbuf_bank_width * device->cbuf_bank_depth;
	unsigned int line = WIDTH * device->atom_size,
		     data_banks = (line * HEIGHT + bank - 1) / bank;

	return (struct dla_conv_op_desc){
		.data_format = FORMAT_FEATURE,
		.batch = 1,
		.entry_per_slice = line / entry,
		.fetch_grain = 1,
		.data_bank = data_banks,
		.weight_bank = device->cbuf_banks - data_banks,
		.release = HEIGHT,
		.input_width_csc = WIDTH,
		.input_height_csc = HEIGHT,
		.input_channel_csc = device->atom_size,
		.kernel_width_csc = 1,
		.kernel_height_csc = 1,
		.kernel_channel_csc = device->atom_size,
		.input_width_cmac = WIDTH,
		.input_height_cmac = HEIGHT,
		.bytes_per_kernel = device->atom_size,
		.conv_stride_x = 1,
		.conv_stride_y = 1,
		.dilation_x = 1,
		.dilation_y = 1,
		.out_cvt.scale = 1,
	};
}

static void describe_conv(struct exercise_task *task)
{
	unsigned int atom = task->device->atom_size;
	int16_t conv = add_operation(task, DLA_OP_CONV), sdp = (int16_t)(conv + 1);

	task->operations[conv].conv_op = pointwise_convolution(task->device);
	task->surfaces[conv].conv_surface = (struct dla_conv_surface_desc){
		.weight_data = { .address = BUFFER_WEIGHTS,
				 .width = 1,
				 .height = 1,
				 .channel = atom,
				 .size = atom * atom },
		.wmb_data.address = -1,
		.wgs_data.address = -1,
		.src_data = cube(task, BUFFER_INPUT, WIDTH, HEIGHT),
		.dst_data = cube(task, BUFFER_NONE, WIDTH, HEIGHT),
	};
	add_sdp(task, BUFFER_NONE, CONV_SHIFT);
	task->graph[conv].consumers[DLA_OP_SDP] =
		(struct dla_consumer){ sdp, DLA_EVENT_OP_PROGRAMMED, 0 };
	task->graph[sdp].fused_parent = (struct dla_consumer){ conv, DLA_EVENT_OP_ENABLED, 0 };
	task->graph[conv].dependency_count = task->graph[sdp].dependency_count = 1;
}

static void compute_conv(const struct exercise_data *data)
{
	for (size_t i = 0; i < POINTS * data->atom; i++) {
		const int8_t *point = data->input + i / data->atom * data->atom;
		const int8_t *kernel = data->weights + i % data->atom * data->atom;
		int sum = 0;

		for (size_t c = 0; c < data->atom; c++)
			sum += point[c] * kernel[c];
		data->output[i] = shift_to_int8(sum, CONV_SHIFT);
	}
}

static void describe_sdp(struct exercise_task *task)
{
	struct dla_sdp_op_desc *op = add_sdp(task, BUFFER_INPUT, SDP_SHIFT);

	op->x1_op = (struct dla_sdp_op){
		.enable = 1,
		.type = SDP_OP_ADD,
		.alu_type = SDP_ALU_OP_SUM,
		.alu_operand = SDP_ADDEND,
	};
	op->x2_op = (struct dla_sdp_op){
		.enable = 1,
		.type = SDP_OP_MUL,
		.mul_operand = SDP_FACTOR,
		.act = ACTIVATION_RELU,
	};
}

static void compute_sdp(const struct exercise_data *data)
{
	for (size_t i = 0; i < POINTS * data->atom; i++) {
		int value = (data->input[i] + SDP_ADDEND) * SDP_FACTOR;

		data->output[i] = shift_to_int8(value > 0 ? value : 0, SDP_SHIFT);
	}
}

static void describe_pdp(struct exercise_task *task)
{
	int index = add_operation(task, DLA_OP_PDP);

	task->operations[index].pdp_op = (struct dla_pdp_op_desc){
		.split_num = 1,
		.pool_mode = POOL_MODE_MAX,
		.pool_width = POOL_SIZE_2,
		.pool_height = POOL_SIZE_1,
		.stride_x = 2,
		.stride_y = 1,
	};
	task->surfaces[index].pdp_surface.src_data = cube(task, BUFFER_INPUT, WIDTH, HEIGHT);
	task->surfaces[index].pdp_surface.dst_data = cube(task, BUFFER_OUTPUT, WIDTH / 2, HEIGHT);
}

static void compute_pdp(const struct exercise_data *data)
{
	for (size_t i = 0; i < POINTS / 2 * data->atom; i++) {
		const int8_t *left = data->input + i + i / data->atom * data->atom;

		data->output[i] = *(left[0] > left[data->atom] ? left : left + data->atom);
	}
}

/* Any function will do that gives each value another. */
static int8_t scramble(int value)
{
	return (int8_t)(value * 37 + 11);
}

static void describe_cdp(struct exercise_task *task)
{
	int index = add_operation(task, DLA_OP_CDP);

	task->network.num_luts = 1;
	task->lut = (struct dla_lut_param){
		.method = LUT_METHOD_LINEAR,
		.linear_exp_offset.frac_bits = 2,
		.linear_exp_start = (uint64_t)INT8_MIN,
		.linear_exp_end = INT8_MAX + 1,
		.linear_only_start = (uint64_t)INT8_MIN,
		.linear_only_end = INT8_MAX + 1,
		.hybrid_priority = LUT_PRI_LINEAR_ONLY,
		.underflow_priority = LUT_PRI_LINEAR_ONLY,
		.overflow_priority = LUT_PRI_LINEAR_ONLY,
	};
	for (int value = INT8_MIN; value <= INT8_MAX + 1; value++)
		task->lut.linear_only_table[value - INT8_MIN] = (int16_t)scramble(value);
	task->operations[index].cdp_op = (struct dla_cdp_op_desc){
		.in_cvt = { .enable = 1, .scale = 1 },
		.out_cvt = { .enable = 1, .scale = 1 },
		.local_size = 3,
		.bypass_sqsum = 1,
		.bypass_out_mul = 1,
	};
	task->surfaces[index].cdp_surface.src_data = cube(task, BUFFER_INPUT, WIDTH, HEIGHT);
	task->surfaces[index].cdp_surface.dst_data = cube(task, BUFFER_OUTPUT, WIDTH, HEIGHT);
}

static void compute_cdp(const struct exercise_data *data)
{
	for (size_t i = 0; i < POINTS * data->atom; i++)
		data->output[i] = scramble(data->input[i]);
}

static void describe_rubik(struct exercise_task *task)
{
	int index = add_operation(task, DLA_OP_RUBIK);
	struct dla_rubik_surface_desc *surface = &task->surfaces[index].rubik_surface;

	task->operations[index].rubik_op = (struct dla_rubik_op_desc){ .mode = RUBIK_MODE_SPLIT,
								       .stride_x = 1,
								       .stride_y = 1 };
	surface->src_data = cube(task, BUFFER_INPUT, WIDTH, HEIGHT);
	surface->dst_data = cube(task, BUFFER_OUTPUT, WIDTH, HEIGHT);
	surface->dst_data.line_stride = WIDTH;
	surface->dst_data.plane_stride = POINTS;
}

static void compute_rubik(const struct exercise_data *data)
{
	for (size_t i = 0; i < POINTS * data->atom; i++)
		data->output[i % data->atom * POINTS + i / data->atom] = data->input[i];
}

const struct exercise copy_exercise = { "a copy through SDP", describe_copy, compute_copy };

const struct exercise engine_exercises[DLA_OP_NUM] = {
	[DLA_OP_BDMA] = { "a copy", describe_bdma, compute_copy },
	[DLA_OP_CONV] = { "a 1x1 convolution", describe_conv, compute_conv },
	[DLA_OP_SDP] = { "bias, scale and ReLU", describe_sdp, compute_sdp },
	[DLA_OP_PDP] = { "max pooling", describe_pdp, compute_pdp },
	[DLA_OP_CDP] = { "a table lookup", describe_cdp, compute_cdp },
	[DLA_OP_RUBIK] = { "a split into planes", describe_rubik, compute_rubik },
};

struct nvdla_network *exercise_network(struct nvdla_device *device, const struct exercise *exercise)
{
	static const struct nvdla_address addresses[NUM_BUFFERS] = {
		[BUFFER_NONE].buffer = NVDLA_NO_BUFFER,
		[BUFFER_INPUT].buffer = BUFFER_INPUT,
		[BUFFER_OUTPUT].buffer = BUFFER_OUTPUT,
		[BUFFER_WEIGHTS].buffer = BUFFER_WEIGHTS,
	};
	struct exercise_task task = { .device = nvdla_device_get_info(device) };

	/* Every index starts as -1, for none. */
	memset(&task.network, 0xff, offsetof(struct dla_network_desc, num_rois));
	task.network.input_layer = -1;
	task.network.num_rois = 1;
	task.network.num_addresses = NUM_BUFFERS;
	exercise->describe(&task);
	return nvdla_network_create(device, &(const struct nvdla_descriptors){
						    .network = task.network,
						    .graph = task.graph,
						    .operations = task.operations,
						    .surfaces = task.surfaces,
						    .luts = &task.lut,
						    .addresses = addresses,
						    .num_addresses = NUM_BUFFERS,
						    .num_buffers = NUM_BUFFERS,
					    });
}
