/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libnvdla_runtime: runs neural networks on NVDLA. docs/library.md is the guide.
 *
 *   device    an NVDLA behind a render node, or the model inside this process
 *   buffer    memory that a device can reach
 *   loadable  a compiler's output, parsed; it needs no device
 *   network   a loadable, or raw descriptors, checked and ready on a device
 *   request   one set of bindings and working memory for a network, run any number of times
 *
 * Errors. A function that fails returns NULL or -1, sets errno, and leaves one line for
 * nvdla_last_error(). A NULL object is such a failure, except that releasing NULL does nothing
 * and that counts are then 0. The library prints nothing.
 *
 * Lifetime. Objects may be released in any order: each keeps alive what it needs. Structures
 * that the library returns belong to their object, and may gain members at their end.
 *
 * Threads. Any thread may use any object, and all but requests may be used by several at once.
 * To run concurrently, make a request for each run in flight.
 */
#ifndef NVDLA_RUNTIME_H
#define NVDLA_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <nvdla/descriptors.h>
#include <nvdla/task.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct nvdla_buffer;
struct nvdla_device;
struct nvdla_device_list;
struct nvdla_loadable;
struct nvdla_network;
struct nvdla_request;

/* The library's version, such as "1.2.0". */
const char *nvdla_version(void);

/* Why this thread's last failing call failed. Valid until the next one fails. */
const char *nvdla_last_error(void);

/* The same, with the operation and field at fault where a task was refused or a job failed. */
const struct nvdla_fault *nvdla_last_fault(void);

/* Devices */

/*
 * Finds the render nodes that the driver serves, in the order of their register addresses.
 * With none it fails with ENODEV, and the reason says whether the module, the device-tree node
 * or the device node is missing.
 */
struct nvdla_device_list *nvdla_device_list_create(void);
void nvdla_device_list_free(struct nvdla_device_list *list);
unsigned int nvdla_device_list_count(const struct nvdla_device_list *list);
const char *nvdla_device_list_path(const struct nvdla_device_list *list, unsigned int index);

/*
 * Opens the device that @name gives:
 *
 *   NULL or ""                 what $NVDLA_DEVICE names, or else "0"
 *   "1"                        an index into the list above
 *   "/dev/dri/renderD129"      a node
 *   "sim:CONFIG[,OPTION]..."   a new instance of the model, such as "sim:nv_small,seed=3"
 *
 * The options are the model's (seed=N, dirty, fault=..., counter=..., threads=N), and:
 *
 *   high              put buffers above 4 GiB
 *   sram=BYTES        the size of CV-SRAM; K and M multiply
 *   registers=FILE    log every register access; FILE is the rest of the name, commas and all
 */
struct nvdla_device *nvdla_device_open(const char *name);
void nvdla_device_close(struct nvdla_device *device);

struct nvdla_device_info {
	const char *name;	   /* the node's path, or "sim:CONFIG" */
	const char *config;	   /* such as "nv_small" */
	bool simulated;		   /* its hardware times are then estimates */
	bool shared_ports;	   /* both memory ports see the same addresses */
	unsigned int register_map; /* 1 or 2 */
	unsigned int features;	   /* NVDLA_FEATURE_ flags of <drm/nvdla_drm.h> */
	unsigned int atomic_c;	   /* int8 channels that the MAC array takes in a cycle */
	unsigned int atomic_k;	   /* int8 kernels that it works on at once */
	unsigned int atom_size;	   /* bytes */
	unsigned int max_batch;
	unsigned int cbuf_banks;
	unsigned int cbuf_bank_width;
	unsigned int cbuf_bank_depth;
	unsigned int address_bits;
	unsigned int num_counters;
	uint64_t sram_size;
	uint64_t clock_hz; /* 0 if unknown */
};

const struct nvdla_device_info *nvdla_device_get_info(const struct nvdla_device *device);

/* The render node's descriptor, which stays the device's. The model has none: EOPNOTSUPP. */
int nvdla_device_get_fd(const struct nvdla_device *device);

enum nvdla_total {
	NVDLA_TOTAL_INTERRUPTS,
	NVDLA_TOTAL_LOST_INTERRUPTS, /* completions that only polling found */
	/* Only the model knows these; others give EOPNOTSUPP. */
	NVDLA_TOTAL_REGISTER_READS,
	NVDLA_TOTAL_REGISTER_WRITES,
	NVDLA_TOTAL_VIOLATIONS,
};

/* Reads a running total of the device, over all its clients. */
int nvdla_device_get_total(struct nvdla_device *device, enum nvdla_total total, uint64_t *value);

/* A hardware counter. */
struct nvdla_counter {
	const char *event; /* the printable name, such as "SDP[0]:lut_overflow" */
	const char *block;
	const char *name;
	const char *description;
	unsigned int index; /* its bit in struct nvdla_measure's counters */
	unsigned int instance;
	unsigned int engine; /* DLA_OP_ */
	unsigned int slot;   /* in struct nvdla_op_result's counters */
};

/* @index is below the device's num_counters. */
const struct nvdla_counter *nvdla_device_get_counter(struct nvdla_device *device,
						     unsigned int index);

/* Finds a counter by its printable name, in any case. "[0]" may be left out. */
const struct nvdla_counter *nvdla_device_find_counter(struct nvdla_device *device,
						      const char *event);

/* Buffers */

#define NVDLA_BUFFER_SRAM (1u << 0) /* in CV-SRAM */

/* Creates a zeroed buffer. */
struct nvdla_buffer *nvdla_buffer_create(struct nvdla_device *device, size_t size,
					 unsigned int flags);

/* Wraps a dma-buf, without copying it. @fd stays the caller's. The model also takes a memfd. */
struct nvdla_buffer *nvdla_buffer_import(struct nvdla_device *device, int fd);

/* Returns a new dma-buf descriptor, which the caller closes. The model gives a memfd. */
int nvdla_buffer_export(struct nvdla_buffer *buffer);

void nvdla_buffer_free(struct nvdla_buffer *buffer);
size_t nvdla_buffer_get_size(const struct nvdla_buffer *buffer);

/* Maps the buffer, cached, until it is freed. Later calls return the same address. */
void *nvdla_buffer_map(struct nvdla_buffer *buffer);

enum nvdla_sync {
	NVDLA_BUFFER_TO_DEVICE = 1,   /* the CPU has written the buffer */
	NVDLA_BUFFER_FROM_DEVICE = 2, /* the CPU is going to read it */
};

/*
 * A run synchronises the mapped buffers that are bound to it, inside its own system call. This
 * is for imported buffers, and for those that another device or process uses.
 */
int nvdla_buffer_sync(struct nvdla_buffer *buffer, enum nvdla_sync direction);

/* Loadables */

enum nvdla_direction {
	NVDLA_INPUT,
	NVDLA_OUTPUT,
};

/* The numbers are those of the file, and of nvdla::IRuntime. */
enum nvdla_data_type {
	NVDLA_TYPE_UNKNOWN,
	NVDLA_TYPE_FP32,
	NVDLA_TYPE_FP16,
	NVDLA_TYPE_INT16,
	NVDLA_TYPE_INT8,
};

/* Pixel formats are the FORMAT_ values of <nvdla/descriptors.h>, and features in 8-byte atoms. */
#define NVDLA_FORMAT_FEATURE_X8 37
#define NVDLA_TENSOR_STRIDES 8

/*
 * In feature data, with E bytes to an element and K = atom_size / E, element (n, c, y, x) is at
 * n * batch_stride + c / K * surface_stride + y * line_stride + x * atom_size + c % K * E.
 * An image has atom_size 0, and rows of pixels line_stride apart. The shape always fits the size.
 */
struct nvdla_tensor {
	const char *name; /* any bytes but NUL: escape it before showing it */
	uint64_t size;	  /* bytes */
	uint32_t n, c, h, w;
	enum nvdla_data_type data_type;
	unsigned int pixel_format;
	uint32_t atom_size;
	uint32_t line_stride;
	uint32_t surface_stride;
	uint64_t batch_stride;
	unsigned int memory; /* the loadable's memory entry */
	/* As the file has them. */
	unsigned int data_format;
	unsigned int data_category;
	unsigned int pixel_mapping;
	uint32_t strides[NVDLA_TENSOR_STRIDES];
};

#define NVDLA_MEMORY_SRAM (1u << 0)
#define NVDLA_MEMORY_PRELOADED (1u << 1)
#define NVDLA_MEMORY_INPUT (1u << 2)
#define NVDLA_MEMORY_OUTPUT (1u << 3)
#define NVDLA_MEMORY_USED (1u << 4) /* by an operation; descriptors take no device memory */
#define NVDLA_MEMORY_WRITTEN (1u << 5)

struct nvdla_memory {
	const char *name; /* of the first content, or "" */
	uint64_t size;
	uint64_t preloaded; /* bytes */
	uint32_t alignment;
	unsigned int flags; /* NVDLA_MEMORY_ */
};

/* A hardware task in the layout of 2019. Its lists hold num_operations for each ROI in turn. */
struct nvdla_descriptors {
	struct dla_network_desc network; /* the indices of the four lists below are not used */
	const struct dla_common_op_desc *graph;
	const union dla_operation_container *operations;
	const union dla_surface_container *surfaces;
	const struct dla_lut_param *luts;
	const struct nvdla_address *addresses; /* a loadable's buffers are its memory entries */
	uint32_t num_addresses;
	uint32_t num_buffers;
};

enum nvdla_cpu_function {
	NVDLA_CPU_POWER,   /* (shift + scale * x) ^ power */
	NVDLA_CPU_SOFTMAX, /* over the channels */
};

/* Feature data that the CPU works on, laid out as in struct nvdla_tensor. */
struct nvdla_cpu_cube {
	unsigned int memory;
	uint64_t offset;
	enum nvdla_data_type data_type;
	uint32_t c, h, w;
	uint32_t atom_size;
	uint32_t line_stride;
	uint32_t surface_stride;
	float scale; /* of int8 data: the value of one step */
};

struct nvdla_cpu_operation {
	enum nvdla_cpu_function function;
	float power, scale, shift;
	unsigned int axis;
	struct nvdla_cpu_cube source, destination;
};

/* Exactly one of the two pointers is set. */
struct nvdla_task {
	const struct nvdla_descriptors *hardware;
	const struct nvdla_cpu_operation *cpu;
	unsigned int num_operations; /* counted once for each ROI */
	unsigned int layout;	     /* in the file: 2018 or 2019 */
};

struct nvdla_loadable_info {
	uint8_t version[3]; /* of the container */
	unsigned int num_inputs;
	unsigned int num_outputs;
	unsigned int num_memories;
	unsigned int num_tasks; /* in the order in which they run */
	unsigned int num_relocations;
	uint64_t system_size; /* bytes of the memory that is used, without inputs and outputs */
	uint64_t sram_size;
};

/* Maps or reads a file. ENOEXEC if it is no loadable, or a damaged one; E2BIG beyond a limit. */
struct nvdla_loadable *nvdla_loadable_open(const char *path);

/* For callers that trust their data and cannot know its length. */
#define NVDLA_SIZE_UNKNOWN SIZE_MAX

/* The same from memory, which is not copied: it must stay until the loadable is closed. */
struct nvdla_loadable *nvdla_loadable_parse(const void *data, size_t size);
void nvdla_loadable_close(struct nvdla_loadable *loadable);

const struct nvdla_loadable_info *nvdla_loadable_get_info(const struct nvdla_loadable *loadable);
const struct nvdla_tensor *nvdla_loadable_get_tensor(const struct nvdla_loadable *loadable,
						     enum nvdla_direction direction,
						     unsigned int index);
const struct nvdla_memory *nvdla_loadable_get_memory(const struct nvdla_loadable *loadable,
						     unsigned int index);
const struct nvdla_task *nvdla_loadable_get_task(const struct nvdla_loadable *loadable,
						 unsigned int index);

/* Networks */

/*
 * Has the driver check every task, and copies the weights to the device. The loadable may be
 * closed afterwards. EOPNOTSUPP if it needs other hardware, EINVAL for a bad task, ENOSPC if
 * CV-SRAM is too small.
 */
struct nvdla_network *nvdla_network_load(struct nvdla_device *device,
					 const struct nvdla_loadable *loadable);

/* A network of one raw task, which is copied. nvdla_request_bind_buffer() supplies its memory. */
struct nvdla_network *nvdla_network_create(struct nvdla_device *device,
					   const struct nvdla_descriptors *descriptors);
void nvdla_network_free(struct nvdla_network *network);

unsigned int nvdla_network_count_tensors(const struct nvdla_network *network,
					 enum nvdla_direction direction);
const struct nvdla_tensor *nvdla_network_get_tensor(const struct nvdla_network *network,
						    enum nvdla_direction direction,
						    unsigned int index);
unsigned int nvdla_network_count_tasks(const struct nvdla_network *network);
const struct nvdla_task *nvdla_network_get_task(const struct nvdla_network *network,
						unsigned int index);

/*
 * Relocates a tensor to other strides, and so gives it another size. EOPNOTSUPP if an operation
 * depends on the old ones, EBUSY while the network has requests. Nothing else may use the
 * network meanwhile, and its tasks have new addresses afterwards.
 */
int nvdla_network_set_strides(struct nvdla_network *network, enum nvdla_direction direction,
			      unsigned int index, uint32_t line_stride, uint32_t surface_stride);

/* Requests */

/* Allocates the memory that the network writes. The requests of a network share its weights. */
struct nvdla_request *nvdla_request_create(struct nvdla_network *network);

/* Waits for a run in flight first. */
void nvdla_request_free(struct nvdla_request *request);

/* Puts a tensor at @offset of @buffer, for every later run. It is never copied. */
int nvdla_request_bind(struct nvdla_request *request, enum nvdla_direction direction,
		       unsigned int index, struct nvdla_buffer *buffer, size_t offset);

/* The same for buffer @index of a raw task. */
int nvdla_request_bind_buffer(struct nvdla_request *request, unsigned int index,
			      struct nvdla_buffer *buffer, size_t offset);

/*
 * Returns the address of a tensor, first binding a new buffer if it has none. Every input must
 * be bound or mapped before a run; outputs get their buffers by themselves.
 */
void *nvdla_request_map(struct nvdla_request *request, enum nvdla_direction direction,
			unsigned int index);

/* Makes later runs fail with ETIME if the hardware has not finished after so long; 0 for never. */
int nvdla_request_set_timeout(struct nvdla_request *request, uint64_t timeout_ns);

/* Makes later runs record times and counters for each operation; NULL ends that. */
int nvdla_request_set_measure(struct nvdla_request *request, const struct nvdla_measure *measure);

/* Runs the network, and returns when the outputs can be read. */
int nvdla_request_run(struct nvdla_request *request);

/* Starts a run. Until nvdla_request_wait() has reported its end, changes give EBUSY. */
int nvdla_request_submit(struct nvdla_request *request);

/*
 * Returns the result of the submitted run, or fails with EINPROGRESS if it is still going after
 * @timeout_ns. A negative timeout waits for the end.
 */
int nvdla_request_wait(struct nvdla_request *request, int64_t timeout_ns);

/*
 * Returns a descriptor for poll(), which stays the request's. It is readable from the end of a
 * submitted run, CPU tasks included, until nvdla_request_wait() has reported that.
 */
int nvdla_request_get_fence(struct nvdla_request *request);

/* Counts the operations of a submitted run. Any thread may call it at any time. */
int nvdla_request_get_progress(struct nvdla_request *request, unsigned int *done,
			       unsigned int *total);

/* Points in time are on CLOCK_MONOTONIC. The model's hardware times are estimates. */
struct nvdla_run_times {
	uint64_t submitted_ns;
	uint64_t finished_ns;
	uint64_t queue_ns; /* this and the rest: sums over the tasks */
	uint64_t hardware_ns;
	uint64_t driver_ns; /* part of hardware_ns; measured runs only */
	uint64_t cpu_ns;
};

struct nvdla_task_result {
	uint64_t queued_ns;
	uint64_t started_ns;
	uint64_t finished_ns;
	uint64_t driver_ns;
	/* In a measured run, one for each operation. Those of a CPU task have engine DLA_OP_NUM. */
	const struct nvdla_op_result *operations;
	unsigned int num_operations;
};

/* These two describe the last run that ended, until the next one starts. */
const struct nvdla_run_times *nvdla_request_get_times(struct nvdla_request *request);
const struct nvdla_task_result *nvdla_request_get_task_result(struct nvdla_request *request,
							      unsigned int task);

/* What one operation wrote. */
struct nvdla_layer {
	unsigned int task;
	unsigned int operation; /* its index, as in the dumps */
	unsigned int roi;
	unsigned int engine; /* DLA_OP_, or DLA_OP_NUM for the CPU */
	const struct nvdla_tensor *tensor;
	const void *data; /* tensor->size bytes, valid during the call */
};

/* Returns 0 to go on. Anything else ends the run, which fails with ECANCELED. */
typedef int nvdla_layer_callback(const struct nvdla_layer *layer, void *context);

/*
 * Like nvdla_request_run(), but a layer at a time, showing each output before its memory is used
 * again. An operation that feeds the next one on the fly has none, nor has a BDMA copy.
 */
int nvdla_request_run_layers(struct nvdla_request *request, nvdla_layer_callback *callback,
			     void *context);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
