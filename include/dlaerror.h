/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The results of nvdla::IRuntime and the NvDla functions. Existing binaries fix the numbers. */
#ifndef NVDLA_DLAERROR_H
#define NVDLA_DLAERROR_H

typedef enum {
	NvDlaSuccess = 0,
	NvDlaError_Success = 0,
	NvDlaError_NotImplemented = 1,
	NvDlaError_NotSupported = 2,
	NvDlaError_NotInitialized = 3,
	NvDlaError_BadParameter = 4,
	NvDlaError_Timeout = 5,
	NvDlaError_InsufficientMemory = 6,
	NvDlaError_ReadOnlyAttribute = 7,
	NvDlaError_InvalidState = 8,
	NvDlaError_InvalidAddress = 9,
	NvDlaError_InvalidSize = 10,
	NvDlaError_BadValue = 11,
	NvDlaError_AlreadyAllocated = 13,
	NvDlaError_Busy = 14,
	NvDlaError_ResourceError = 15,
	NvDlaError_CountMismatch = 16,
	NvDlaError_OverFlow = 17,
	NvDlaError_Disconnected = 18,
	NvDlaError_FileNotFound = 19,
	NvDlaError_TestApplicationFailed = 20,
	NvDlaError_DeviceNotFound = 21,
	NvDlaError_SurfaceNotSupported = 0x10003,
	NvDlaError_FileWriteFailed = 0x30000,
	NvDlaError_FileReadFailed = 0x30001,
	NvDlaError_EndOfFile = 0x30002,
	NvDlaError_FileOperationFailed = 0x30003,
	NvDlaError_DirOperationFailed = 0x30004,
	NvDlaError_EndOfDirList = 0x30005,
	NvDlaError_IoctlFailed = 0x3000f,
	NvDlaError_PathAlreadyExists = 0x30014,
	NvDlaError_ModuleNotPresent = 0xa000e,
	NvDlaError_Force32 = 0x7fffffff
} NvDlaError;

#endif
