// SPDX-License-Identifier: MIT
/*
 * An edge filter on NVDLA, built from descriptors with no compiler: a tour of the C API.
 *
 *   nvdla-example [PICTURE.ppm [DEVICE]]
 *
 * It draws a grey picture, and has the hardware find its edges in three operations:
 *
 *   CONV  three 3x3 kernels, each tuned to one direction: they become red, green and blue
 *   SDP   takes the sums on the fly, applies ReLU, and scales them back to eight bits
 *   PDP   halves the width and the height, keeping the largest of each four
 *
 * Then it does the same in plain C, compares the two, and writes both pictures side by side.
 *
 *   cc edges.c $(pkg-config --cflags --libs nvdla_runtime)
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nvdla/runtime.h>

#define WIDTH 128
#define HEIGHT 96
#define COLOURS 3
#define SHIFT 2 /* from the sums to eight bits */
#define WEIGHT_BYTES (3 * 3 * COLOURS)

enum operation {
	CONVOLVE,
	RECTIFY,
	POOL,
	NUM_OPERATIONS
};

/* Descriptors name memory by its place in an address list. Here entry N is all of buffer N. */
enum buffer {
	UNUSED, /* in a loadable, entry 0 is the network descriptor */
	PICTURE,
	WEIGHTS,
	EDGES,
	POOLED,
	NUM_BUFFERS
};

static const int8_t kernels[COLOURS][3][3] = {
	{ { -1, -2, -1 }, { 0, 0, 0 }, { 1, 2, 1 } },
	{ { 0, 1, 2 }, { -1, 0, 1 }, { -2, -1, 0 } },
	{ { 2, 1, -1 }, { 2, 0, -2 }, { 1, -1, -2 } },
};

struct task {
	const struct nvdla_device_info *device;
	struct dla_common_op_desc graph[NUM_OPERATIONS];
	union dla_operation_container operations[NUM_OPERATIONS];
	union dla_surface_container surfaces[NUM_OPERATIONS];
	struct nvdla_address addresses[NUM_BUFFERS];
};

/* Every call reports failure alike, and leaves its reason behind. */
static void require(bool success)
{
	if (!success) {
		fprintf(stderr, "nvdla-example: %s\n", nvdla_last_error());
		exit(EXIT_FAILURE);
	}
}

/* 1. The data. */

/* A ring, a diamond and some bars, on a dark ground that also surrounds the picture. */
static int8_t picture(int x, int y)
{
	int distance = (x - 40) * (x - 40) + (y - 38) * (y - 38);

	if (distance < 30 * 30 && distance > 14 * 14)
		return 127;
	if (abs(x - 96) + abs(y - 34) < 24)
		return 100;
	if (y > 72 && y < 90 && x > 8 && x < 120 && x / 12 % 2)
		return 115;
	return 0;
}

/* The hardware keeps a point's channels together, in an atom whose size depends on the device. */
static struct dla_data_cube cube(const struct task *task, enum buffer buffer, unsigned int width,
				 unsigned int height, unsigned int channels)
{
	unsigned int line = width * task->device->atom_size;

	return (struct dla_data_cube){
		.type = buffer == UNUSED ? DLA_MEM_HW : DLA_MEM_MC,
		.address = (int16_t)(buffer == UNUSED ? -1 : (int)buffer),
		.size = line * height,
		.width = width,
		.height = height,
		.channel = channels,
		.line_stride = line,
		.surf_stride = line * height,
	};
}

static void fill_picture(int8_t *memory, size_t atom_size)
{
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			memory[(y * WIDTH + x) * atom_size] = picture(x, y);
}

/* For each point of the window in turn, every kernel's weight. */
static void fill_weights(int8_t *memory)
{
	for (int y = 0; y < 3; y++)
		for (int x = 0; x < 3; x++)
			for (int colour = 0; colour < COLOURS; colour++)
				*memory++ = kernels[colour][y][x];
}

/* 2. The operations. Each has a descriptor for what it computes, and one for its memory. */

static void describe_convolution(struct task *task)
{
	const struct nvdla_device_info *device = task->device;
	/* Input and weights are staged in the convolution buffer, whose entries nv_full uses in pairs. */
	unsigned int entry_size = device->cbuf_bank_width * (device->register_map == 1 ? 2 : 1);
	unsigned int weight_entries = (WEIGHT_BYTES + entry_size - 1) / entry_size;
	unsigned int bank_size = device->cbuf_bank_width * device->cbuf_bank_depth;
	unsigned int line_size = WIDTH * device->atom_size;
	unsigned int data_banks = (line_size * HEIGHT + bank_size - 1) / bank_size;

	task->operations[CONVOLVE].conv_op = (struct dla_conv_op_desc){
		.data_format = FORMAT_FEATURE,
		.batch = 1,
		.input_width_csc = WIDTH,
		.input_height_csc = HEIGHT,
		.input_channel_csc = 1,
		.kernel_width_csc = 3,
		.kernel_height_csc = 3,
		.kernel_channel_csc = 1,
		.bytes_per_kernel = 3 * 3,
		.input_width_cmac = WIDTH,
		.input_height_cmac = HEIGHT,
		.conv_stride_x = 1,
		.conv_stride_y = 1,
		.dilation_x = 1,
		.dilation_y = 1,
		.pad_x_left = 1,
		.pad_x_right = 1,
		.pad_y_top = 1,
		.pad_y_bottom = 1,
		.out_cvt.scale = 1,
		.entry_per_slice = line_size / entry_size,
		.fetch_grain = 1,
		.release = HEIGHT,
		.data_bank = data_banks,
		.weight_bank = device->cbuf_banks - data_banks,
	};
	task->surfaces[CONVOLVE].conv_surface = (struct dla_conv_surface_desc){
		.src_data = cube(task, PICTURE, WIDTH, HEIGHT, 1),
		.dst_data = cube(task, UNUSED, WIDTH, HEIGHT, COLOURS),
		.weight_data = { .address = WEIGHTS,
				 .size = weight_entries * entry_size,
				 .width = 3,
				 .height = 3,
				 .channel = 1 },
		.wmb_data.address = -1,
		.wgs_data.address = -1,
	};
}

static void describe_rectifier(struct task *task)
{
	task->operations[RECTIFY].sdp_op = (struct dla_sdp_op_desc){
		.batch_num = 1,
		.lut_index = -1,
		.x1_op = { .enable = 1, .type = SDP_OP_NONE, .act = ACTIVATION_RELU },
		.out_cvt = { .enable = 1, .scale = 1, .truncate = SHIFT },
	};
	task->surfaces[RECTIFY].sdp_surface = (struct dla_sdp_surface_desc){
		.src_data = cube(task, UNUSED, WIDTH, HEIGHT, COLOURS),
		.dst_data = cube(task, EDGES, WIDTH, HEIGHT, COLOURS),
		.x1_data.address = -1,
		.x2_data.address = -1,
		.y_data.address = -1,
	};
}

static void describe_pooling(struct task *task)
{
	task->operations[POOL].pdp_op = (struct dla_pdp_op_desc){
		.pool_mode = POOL_MODE_MAX,
		.pool_width = POOL_SIZE_2,
		.pool_height = POOL_SIZE_2,
		.stride_x = 2,
		.stride_y = 2,
		.split_num = 1,
	};
	task->surfaces[POOL].pdp_surface = (struct dla_pdp_surface_desc){
		.src_data = cube(task, EDGES, WIDTH, HEIGHT, COLOURS),
		.dst_data = cube(task, POOLED, WIDTH / 2, HEIGHT / 2, COLOURS),
	};
}

/* 3. The graph. An operation starts when it has had as many events as it counts on. */

static void send_event(struct task *task, struct dla_consumer *edge, enum operation to, int event)
{
	*edge = (struct dla_consumer){ .index = (int16_t)to, .event = event };
	task->graph[to].dependency_count++;
}

static void describe_graph(struct task *task)
{
	static const uint8_t engines[NUM_OPERATIONS] = { DLA_OP_CONV, DLA_OP_SDP, DLA_OP_PDP };
	struct dla_common_op_desc *graph = task->graph;

	for (int i = 0; i < NUM_OPERATIONS; i++) {
		graph[i].index = (int16_t)i;
		graph[i].op_type = engines[i];
		graph[i].fused_parent.index = -1;
		for (int engine = 0; engine < DLA_OP_NUM; engine++)
			graph[i].consumers[engine].index = -1;
	}

	/* CONV streams into SDP, so SDP is enabled first. PDP reads SDP's output from memory. */
	send_event(task, &graph[CONVOLVE].consumers[DLA_OP_SDP], RECTIFY, DLA_EVENT_OP_PROGRAMMED);
	send_event(task, &graph[RECTIFY].fused_parent, CONVOLVE, DLA_EVENT_OP_ENABLED);
	send_event(task, &graph[RECTIFY].consumers[DLA_OP_PDP], POOL, DLA_EVENT_OP_COMPLETED);
}

/* 4. The network. The driver checks and plans it here, once, however often it runs. */

static struct nvdla_network *create_network(struct nvdla_device *device)
{
	struct task task = { .device = nvdla_device_get_info(device) };
	const struct nvdla_descriptors descriptors = {
		.network = {
			.op_head = { -1, CONVOLVE, RECTIFY, POOL, -1, -1 }, /* by engine */
			.num_operations = NUM_OPERATIONS,
			.num_addresses = NUM_BUFFERS,
			.num_rois = 1,
			.operation_desc_index = -1,
			.surface_desc_index = -1,
			.dependency_graph_index = -1,
			.lut_data_index = -1,
			.roi_array_index = -1,
			.surface_index = -1,
			.stat_list_index = -1,
			.input_layer = -1,
		},
		.graph = task.graph,
		.operations = task.operations,
		.surfaces = task.surfaces,
		.addresses = task.addresses,
		.num_addresses = NUM_BUFFERS,
		.num_buffers = NUM_BUFFERS,
	};

	describe_convolution(&task);
	describe_rectifier(&task);
	describe_pooling(&task);
	describe_graph(&task);
	for (int i = 0; i < NUM_BUFFERS; i++)
		task.addresses[i].buffer = i == UNUSED ? NVDLA_NO_BUFFER : (uint32_t)i;
	return nvdla_network_create(device, &descriptors);
}

/* The request keeps the buffer, and so its mapping, alive. */
static int8_t *bind_new_buffer(struct nvdla_device *device, struct nvdla_request *request,
			       enum buffer index, size_t size)
{
	struct nvdla_buffer *buffer = nvdla_buffer_create(device, size, 0);
	int8_t *memory;

	require(buffer && !nvdla_request_bind_buffer(request, index, buffer, 0));
	memory = nvdla_buffer_map(buffer);
	require(memory);
	nvdla_buffer_free(buffer);
	return memory;
}

/* 5. The same in plain C. */

static int edge(int x, int y, int colour)
{
	int sum = 0;

	for (int j = 0; j < 3; j++)
		for (int i = 0; i < 3; i++)
			sum += kernels[colour][j][i] * picture(x + i - 1, y + j - 1);

	sum = sum < 0 ? 0 : (sum + (1 << SHIFT) / 2) >> SHIFT;
	return sum > INT8_MAX ? INT8_MAX : sum;
}

static int strongest_edge(int x, int y, int colour)
{
	int strongest = 0;

	for (int i = 0; i < 4; i++) {
		int value = edge(2 * x + i % 2, 2 * y + i / 2, colour);

		if (value > strongest)
			strongest = value;
	}
	return strongest;
}

static int count_differences(const int8_t *pooled, size_t atom_size)
{
	int differences = 0;

	for (int y = 0; y < HEIGHT / 2; y++)
		for (int x = 0; x < WIDTH / 2; x++)
			for (int colour = 0; colour < COLOURS; colour++)
				differences += pooled[(y * WIDTH / 2 + x) * atom_size + colour] !=
					       strongest_edge(x, y, colour);
	return differences;
}

/* The input on the left, and the hardware's output at twice its size on the right. */
static bool write_picture(const char *path, const int8_t *pooled, size_t atom_size)
{
	FILE *file = fopen(path, "wb");

	if (!file)
		return false;

	fprintf(file, "P6\n%d %d\n%d\n", 2 * WIDTH, HEIGHT, INT8_MAX);
	for (int y = 0; y < HEIGHT; y++) {
		for (int i = 0; i < WIDTH * COLOURS; i++)
			fputc(picture(i / COLOURS, y), file);
		for (int x = 0; x < WIDTH; x++)
			fwrite(&pooled[(y / 2 * WIDTH / 2 + x / 2) * atom_size], 1, COLOURS, file);
	}
	return !(ferror(file) | fclose(file));
}

static bool report(const char *path, const int8_t *pooled, const struct nvdla_device_info *device)
{
	int differences = count_differences(pooled, device->atom_size);

	printf("Found the edges of a %dx%d picture on %s (%s).\n", WIDTH, HEIGHT, device->name,
	       device->config);
	printf("%d of %d values differ from plain C.\n", differences, WIDTH * HEIGHT / 4 * COLOURS);
	if (!write_picture(path, pooled, device->atom_size)) {
		perror(path);
		return false;
	}
	printf("Wrote %s.\n", path);
	return !differences;
}

/* 6. A run. */

static bool filter(struct nvdla_device *device, struct nvdla_request *request, const char *path)
{
	const struct nvdla_device_info *info = nvdla_device_get_info(device);
	size_t size = (size_t)WIDTH * HEIGHT * info->atom_size;
	const int8_t *pooled = bind_new_buffer(device, request, POOLED, size / 4);

	bind_new_buffer(device, request, EDGES, size);
	fill_picture(bind_new_buffer(device, request, PICTURE, size), info->atom_size);
	fill_weights(bind_new_buffer(device, request, WEIGHTS, WEIGHT_BYTES));

	require(!nvdla_request_run(request));
	return report(path, pooled, info);
}

int main(int argc, char **argv)
{
	struct nvdla_device *device;
	struct nvdla_network *network;
	struct nvdla_request *request;
	bool right;

	if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
		fputs("usage: nvdla-example [PICTURE.ppm [DEVICE]]\n", stderr);
		return EXIT_FAILURE;
	}

	device = nvdla_device_open(argc > 2 ? argv[2] : NULL);
	require(device);
	network = create_network(device);
	require(network);
	request = nvdla_request_create(network);
	require(request);

	right = filter(device, request, argc > 1 ? argv[1] : "edges.ppm");

	nvdla_request_free(request);
	nvdla_network_free(network);
	nvdla_device_close(device);
	return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
