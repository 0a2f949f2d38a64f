// SPDX-License-Identifier: MIT
/* NvDlaError: from errno, and into text. */
#include <ErrorMacros.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "umd/compat/compat.h"

static NvDlaError translate(int number)
{
	switch (number) {
	case EINVAL:
		return NvDlaError_BadParameter;
	case EBADFD:
		return NvDlaError_InvalidState;
	case ENOSYS:
		return NvDlaError_NotImplemented;
	case EOPNOTSUPP:
		return NvDlaError_NotSupported;
	case ENOMEM:
	case ENOSPC:
		return NvDlaError_InsufficientMemory;
	case ENODEV:
	case ENOENT:
		return NvDlaError_DeviceNotFound;
	case EBUSY:
		return NvDlaError_Busy;
	case ETIME:
	case ETIMEDOUT:
		return NvDlaError_Timeout;
	default:
		return NvDlaError_ResourceError;
	}
}

NvDlaError compat_report(const char *call)
{
	NvDlaError error = translate(errno);

	fprintf(stderr, "libnvdla_runtime: %s: %s\n", call, nvdla_last_error());
	return error;
}

#define NAMED(name)                                                                                \
	{                                                                                          \
		NvDlaError_##name, #name                                                           \
	}

static const struct {
	NvDlaError error;
	const char *name;
} names[] = {
	NAMED(Success),
	NAMED(NotImplemented),
	NAMED(NotSupported),
	NAMED(NotInitialized),
	NAMED(BadParameter),
	NAMED(Timeout),
	NAMED(InsufficientMemory),
	NAMED(ReadOnlyAttribute),
	NAMED(InvalidState),
	NAMED(InvalidAddress),
	NAMED(InvalidSize),
	NAMED(BadValue),
	NAMED(AlreadyAllocated),
	NAMED(Busy),
	NAMED(ResourceError),
	NAMED(CountMismatch),
	NAMED(OverFlow),
	NAMED(Disconnected),
	NAMED(FileNotFound),
	NAMED(TestApplicationFailed),
	NAMED(DeviceNotFound),
	NAMED(SurfaceNotSupported),
	NAMED(FileWriteFailed),
	NAMED(FileReadFailed),
	NAMED(EndOfFile),
	NAMED(FileOperationFailed),
	NAMED(DirOperationFailed),
	NAMED(EndOfDirList),
	NAMED(IoctlFailed),
	NAMED(PathAlreadyExists),
	NAMED(ModuleNotPresent),
};

const char *NvDlaUtilsGetNvErrorString(NvDlaError error)
{
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (names[i].error == error)
			return names[i].name;
	return NULL;
}

/* Scripts read these lines, so they keep their old shape, with the error as a number. */
void NvDlaUtilsLogError(const char *tag, const char *root, NvDlaError error, const char *file,
			const char *function, uint32_t line, bool propagating, const char *format,
			...)
{
	const char *start = strstr(file, root);
	va_list arguments;

	flockfile(stdout);
	printf("(%s) Error 0x%08x:%s", tag, error, format ? " " : "");
	va_start(arguments, format);
	if (format)
		vprintf(format, arguments);
	va_end(arguments);
	printf(" (%s %s, function %s(), line %u)\n", propagating ? "propagating from" : "in",
	       start ? start + strlen(root) : file, function, line);
	funlockfile(stdout);
}
