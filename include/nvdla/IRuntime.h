/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The C++ interface of NVIDIA's library, for existing programs: see docs/migrating.md. New ones
 * use <nvdla/runtime.h>.
 *
 * Existing binaries fix the order of the virtual functions and the layout of NvDlaTensor. A call
 * that fails prints its reason on the standard error. One thread at a time may use a runtime.
 */
#ifndef NVDLA_IRUNTIME_H
#define NVDLA_IRUNTIME_H

#include "nvdla/IType.h"

/* NvDlaTensor's dataType, dataFormat, pixelMapping and pixelFormat. */
#define TENSOR_DATA_TYPE_UNKNOWN 0U
#define TENSOR_DATA_TYPE_FLOAT 1U
#define TENSOR_DATA_TYPE_HALF 2U
#define TENSOR_DATA_TYPE_INT16 3U
#define TENSOR_DATA_TYPE_INT8 4U

#define TENSOR_DATA_FORMAT_UNKNOWN 0U
#define TENSOR_DATA_FORMAT_NCHW 1U
#define TENSOR_DATA_FORMAT_NHWC 2U

#define TENSOR_PIXEL_MAPPING_PITCH_LINEAR 0U

#define TENSOR_PIXEL_FORMAT_R8 0U
#define TENSOR_PIXEL_FORMAT_R10 1U
#define TENSOR_PIXEL_FORMAT_R12 2U
#define TENSOR_PIXEL_FORMAT_R16 3U
#define TENSOR_PIXEL_FORMAT_R16_I 4U
#define TENSOR_PIXEL_FORMAT_R16_F 5U
#define TENSOR_PIXEL_FORMAT_A16B16G16R16 6U
#define TENSOR_PIXEL_FORMAT_X16B16G16R16 7U
#define TENSOR_PIXEL_FORMAT_A16B16G16R16_F 8U
#define TENSOR_PIXEL_FORMAT_A16Y16U16V16 9U
#define TENSOR_PIXEL_FORMAT_V16U16Y16A16 10U
#define TENSOR_PIXEL_FORMAT_A16Y16U16V16_F 11U
#define TENSOR_PIXEL_FORMAT_A8B8G8R8 12U
#define TENSOR_PIXEL_FORMAT_A8R8G8B8 13U
#define TENSOR_PIXEL_FORMAT_B8G8R8A8 14U
#define TENSOR_PIXEL_FORMAT_R8G8B8A8 15U
#define TENSOR_PIXEL_FORMAT_X8B8G8R8 16U
#define TENSOR_PIXEL_FORMAT_X8R8G8B8 17U
#define TENSOR_PIXEL_FORMAT_B8G8R8X8 18U
#define TENSOR_PIXEL_FORMAT_R8G8B8X8 19U
#define TENSOR_PIXEL_FORMAT_A2B10G10R10 20U
#define TENSOR_PIXEL_FORMAT_A2R10G10B10 21U
#define TENSOR_PIXEL_FORMAT_B10G10R10A2 22U
#define TENSOR_PIXEL_FORMAT_R10G10B10A2 23U
#define TENSOR_PIXEL_FORMAT_A2Y10U10V10 24U
#define TENSOR_PIXEL_FORMAT_V10U10Y10A2 25U
#define TENSOR_PIXEL_FORMAT_A8Y8U8V8 26U
#define TENSOR_PIXEL_FORMAT_V8U8Y8A8 27U
#define TENSOR_PIXEL_FORMAT_Y8___U8V8_N444 28U
#define TENSOR_PIXEL_FORMAT_Y8___V8U8_N444 29U
#define TENSOR_PIXEL_FORMAT_Y10___U10V10_N444 30U
#define TENSOR_PIXEL_FORMAT_Y10___V10U10_N444 31U
#define TENSOR_PIXEL_FORMAT_Y12___U12V12_N444 32U
#define TENSOR_PIXEL_FORMAT_Y12___V12U12_N444 33U
#define TENSOR_PIXEL_FORMAT_Y16___U16V16_N444 34U
#define TENSOR_PIXEL_FORMAT_Y16___V16U16_N444 35U
#define TENSOR_PIXEL_FORMAT_FEATURE 36U
#define TENSOR_PIXEL_FORMAT_FEATURE_X8 37U
#define TENSOR_PIXEL_FORMAT_UNKNOWN 38U

#define NVDLA_RUNTIME_TENSOR_DESC_NAME_MAX_LEN 80U
#define NVDLA_RUNTIME_TENSOR_DESC_NUM_STRIDES 8U

/* Indices into stride[]. Whatever these say, loadables keep lines at 1 and surfaces at 2. */
#define NVDLA_RUNTIME_TENSOR_DESC_NCHW_E_STRIDE 0U
#define NVDLA_RUNTIME_TENSOR_DESC_NCHW_W_STRIDE 1U
#define NVDLA_RUNTIME_TENSOR_DESC_NCHW_HW_STRIDE 2U
#define NVDLA_RUNTIME_TENSOR_DESC_NCHW_CHW_STRIDE 3U
#define NVDLA_RUNTIME_TENSOR_DESC_NHWC_E_STRIDE 0U
#define NVDLA_RUNTIME_TENSOR_DESC_NHWC_C_STRIDE 1U
#define NVDLA_RUNTIME_TENSOR_DESC_NHWC_WC_STRIDE 2U
#define NVDLA_RUNTIME_TENSOR_DESC_NHWC_HWC_STRIDE 3U
#define NVDLA_RUNTIME_TENSOR_DESC_NCxHWx_E_STRIDE 0U
#define NVDLA_RUNTIME_TENSOR_DESC_NCxHWx_X_STRIDE 1U
#define NVDLA_RUNTIME_TENSOR_DESC_NCxHWx_WX_STRIDE 2U
#define NVDLA_RUNTIME_TENSOR_DESC_NCxHWx_HWX_STRIDE 3U
#define NVDLA_RUNTIME_TENSOR_DESC_NCxHWx_CXHWX_STRIDE 4U

#pragma GCC visibility push(default)

namespace nvdla
{

class IRuntime
{
public:
	struct NvDlaTensor {
		char name[NVDLA_RUNTIME_TENSOR_DESC_NAME_MAX_LEN + 1]; /* cut to fit */
		NvU64 bufferSize;
		NvDlaDims4 dims;
		NvU8 dataFormat;
		NvU8 dataType;
		NvU8 dataCategory;
		NvU8 pixelFormat;
		NvU8 pixelMapping;
		NvU32 stride[NVDLA_RUNTIME_TENSOR_DESC_NUM_STRIDES]; /* in bytes */
	};

	/* With $NVDLA_DEVICE set, that is the only device. The maximum is at least 1. */
	virtual NvU16 getMaxDevices() = 0;
	virtual NvU16 getNumDevices() = 0;

	/* CPU operations need no setting up: initEMU() only tells whether there is a device. */
	virtual bool initEMU() = 0;
	virtual void stopEMU() = 0;

	/*
	 * Loads a network in place of any earlier one. A negative instance means 0. The loadable
	 * is not needed afterwards; it must be whole, since nothing here gives its length.
	 */
	virtual bool load(NvU8 *loadable, int instance) = 0;
	virtual void unload() = 0;

	/* Zeroed memory. It lasts until it is freed, and any runtime may bind or free it. */
	virtual NvDlaError allocateSystemMemory(void **handle, NvU64 size, void **address) = 0;
	virtual void freeSystemMemory(void *handle, NvU64 size) = 0;

	/* Every input must be bound. Outputs that are not get memory of their own. */
	virtual bool bindInputTensor(int index, void *handle) = 0;
	virtual bool bindOutputTensor(int index, void *handle) = 0;

	/* The type of the first input, or else of the first output. */
	virtual NvDlaError getNetworkDataType(uint8_t *type) const = 0;

	/* Only stride[1] and stride[2] can be set. Get the tensor again for its new bufferSize. */
	virtual NvDlaError getNumInputTensors(int *count) = 0;
	virtual NvDlaError getInputTensorDesc(int index, NvDlaTensor *tensor) = 0;
	virtual NvDlaError setInputTensorDesc(int index, const NvDlaTensor *tensor) = 0;
	virtual NvDlaError getNumOutputTensors(int *count) = 0;
	virtual NvDlaError getOutputTensorDesc(int index, NvDlaTensor *tensor) = 0;
	virtual NvDlaError setOutputTensorDesc(int index, const NvDlaTensor *tensor) = 0;

	/* Runs the network, and returns when the outputs can be read. */
	virtual bool submit() = 0;

protected:
	IRuntime();
	virtual ~IRuntime();
};

/* Works without a device. NULL means that there is no memory. */
IRuntime *createRuntime();
void destroyRuntime(IRuntime *runtime);

} // namespace nvdla

#pragma GCC visibility pop

#endif
