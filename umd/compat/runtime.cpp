// SPDX-License-Identifier: MIT
/*
 * nvdla::IRuntime. This uses nothing of the C++ runtime, which the library must not need: no
 * exceptions, no RTTI, no global new.
 */
#include <nvdla/IRuntime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "umd/compat/runner.h"

/* IRuntime's own vtable names these two, and cannot reach them. The export list hides them. */
extern "C" void __cxa_pure_virtual()
{
	abort();
}

void operator delete(void *) noexcept
{
	abort();
}

namespace
{

using Tensor = nvdla::IRuntime::NvDlaTensor;

NvDlaError result(const char *call, int status)
{
	return status ? compat_report(call) : NvDlaSuccess;
}

bool succeeded(const char *call, int status)
{
	return result(call, status) == NvDlaSuccess;
}

int count_tensors(const runner *state, nvdla_direction direction, int *count)
{
	if (is_missing(count, "place for the count"))
		return -1;
	int found = runner_count(state, direction);

	*count = found < 0 ? 0 : found;
	return found < 0 ? -1 : 0;
}

int describe(const runner *state, nvdla_direction direction, int index, Tensor *to)
{
	const nvdla_tensor *from = runner_tensor(state, direction, index);

	if (!from || is_missing(to, "tensor"))
		return -1;
	memset(to, 0, sizeof(*to));
	snprintf(to->name, sizeof(to->name), "%s", from->name);
	to->bufferSize = from->size;
	to->dims = { int(from->n), int(from->c), int(from->h), int(from->w) };
	to->dataFormat = from->data_format;
	to->dataType = from->data_type;
	to->dataCategory = from->data_category;
	to->pixelFormat = from->pixel_format;
	to->pixelMapping = from->pixel_mapping;
	memcpy(to->stride, from->strides, sizeof(to->stride));
	return 0;
}

/* The two errors become the codes that NVIDIA's library gives for the same changes. */
int change(runner *state, nvdla_direction direction, int index, const Tensor *to)
{
	Tensor from;

	if (describe(state, direction, index, &from) || is_missing(to, "tensor"))
		return -1;
	if (to->dataFormat != from.dataFormat || to->dataType != from.dataType ||
	    to->dataCategory != from.dataCategory)
		return fail(ENOSYS, "a tensor's data format, type and category cannot change");
	if (strncmp(to->name, from.name, sizeof(from.name)) ||
	    memcmp(&to->dims, &from.dims, sizeof(from.dims)) ||
	    to->pixelFormat != from.pixelFormat || to->pixelMapping != from.pixelMapping)
		return fail(EOPNOTSUPP, "a tensor's name, shape and pixel format cannot change");
	return runner_set_strides(state, direction, index, to->stride[1], to->stride[2]);
}

class Runtime final : public nvdla::IRuntime
{
public:
	static void *operator new(size_t size) noexcept
	{
		return malloc(size);
	}

	static void operator delete(void *object)
	{
		free(object);
	}

	~Runtime() override
	{
		runner_release(&state);
	}

	NvU16 getMaxDevices() override
	{
		NvU16 count = getNumDevices();

		return count ? count : 1;
	}

	NvU16 getNumDevices() override
	{
		return instance_count();
	}

	bool initEMU() override
	{
		return succeeded(__func__, !state.device && !instance_count());
	}

	void stopEMU() override
	{
	}

	bool load(NvU8 *loadable, int instance) override
	{
		return succeeded(__func__,
				 runner_load(&state, loadable, instance < 0 ? 0 : instance));
	}

	void unload() override
	{
		runner_unload(&state);
	}

	NvDlaError allocateSystemMemory(void **handle, NvU64 size, void **address) override
	{
		if (is_missing(handle, "place for the handle") ||
		    is_missing(address, "place for the address"))
			return compat_report(__func__);
		nvdla_device *device = runner_device(&state);
		memory *created = device ? memory_create(device, size, 0) : nullptr;

		*handle = created;
		*address = created ? created->address : nullptr;
		return result(__func__, !created);
	}

	void freeSystemMemory(void *handle, NvU64) override
	{
		if (handle && memory_free(handle))
			compat_report(__func__);
	}

	bool bindInputTensor(int index, void *handle) override
	{
		return succeeded(__func__, runner_bind(&state, NVDLA_INPUT, index, handle));
	}

	bool bindOutputTensor(int index, void *handle) override
	{
		return succeeded(__func__, runner_bind(&state, NVDLA_OUTPUT, index, handle));
	}

	NvDlaError getNetworkDataType(uint8_t *type) const override
	{
		int inputs = runner_count(&state, NVDLA_INPUT);

		if (inputs < 0 || is_missing(type, "place for the type"))
			return compat_report(__func__);
		const nvdla_tensor *first =
			runner_tensor(&state, inputs ? NVDLA_INPUT : NVDLA_OUTPUT, 0);

		*type = first ? first->data_type : NVDLA_TYPE_UNKNOWN;
		return NvDlaSuccess;
	}

	NvDlaError getNumInputTensors(int *count) override
	{
		return result(__func__, count_tensors(&state, NVDLA_INPUT, count));
	}

	NvDlaError getInputTensorDesc(int index, Tensor *tensor) override
	{
		return result(__func__, describe(&state, NVDLA_INPUT, index, tensor));
	}

	NvDlaError setInputTensorDesc(int index, const Tensor *tensor) override
	{
		return result(__func__, change(&state, NVDLA_INPUT, index, tensor));
	}

	NvDlaError getNumOutputTensors(int *count) override
	{
		return result(__func__, count_tensors(&state, NVDLA_OUTPUT, count));
	}

	NvDlaError getOutputTensorDesc(int index, Tensor *tensor) override
	{
		return result(__func__, describe(&state, NVDLA_OUTPUT, index, tensor));
	}

	NvDlaError setOutputTensorDesc(int index, const Tensor *tensor) override
	{
		return result(__func__, change(&state, NVDLA_OUTPUT, index, tensor));
	}

	bool submit() override
	{
		return succeeded(__func__, runner_run(&state));
	}

private:
	runner state = {};
};

} // namespace

nvdla::IRuntime::IRuntime() = default;
nvdla::IRuntime::~IRuntime() = default;

nvdla::IRuntime *nvdla::createRuntime()
{
	return new Runtime;
}

void nvdla::destroyRuntime(IRuntime *runtime)
{
	delete static_cast<Runtime *>(runtime);
}
