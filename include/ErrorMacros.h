/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The error macros that existing programs use. Each takes an NvDlaError, and then may take a
 * format and its arguments. The _FAIL and _CONTINUE forms store the error in a variable `e`, and
 * the _FAIL forms go to a label `fail`.
 */
#ifndef NVDLA_ERRORMACROS_H
#define NVDLA_ERRORMACROS_H

#include "dlaerror.h"
#include "dlatypes.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The enumerator's name after "NvDlaError_", or NULL if there is none. */
const char *NvDlaUtilsGetNvErrorString(NvDlaError error);

/* Prints one line on the standard output, with what follows @root in @file. @format may be NULL. */
void NvDlaUtilsLogError(const char *tag, const char *root, NvDlaError error, const char *file,
			const char *function, uint32_t line, bool propagating, const char *format,
			...);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* A program may define its own logger, or the tag and root that this one uses. */
#ifndef NVDLA_UTILS_LOG_ERROR
#ifndef NVDLA_UTILS_ERROR_TAG
#define NVDLA_UTILS_ERROR_TAG "DLA"
#endif
#ifndef NVDLA_UTILS_ERROR_PATH
#define NVDLA_UTILS_ERROR_PATH "dla"
#endif
#define NVDLA_UTILS_LOG_ERROR(...)                                                                 \
	NvDlaUtilsLogError(NVDLA_UTILS_ERROR_TAG, NVDLA_UTILS_ERROR_PATH, __VA_ARGS__)
#endif

#define NVDLA_UNUSED(value) ((void)(value))

/* Evaluates @error once. The callers' last argument, a null pointer, stands in for no format. */
#define NVDLA_ON_ERROR(passed_on, action, error, ...)                                              \
	do {                                                                                       \
		const NvDlaError nvdla_error_ = (error);                                           \
		if (!(passed_on) || nvdla_error_ != NvDlaSuccess) {                                \
			NVDLA_UTILS_LOG_ERROR(nvdla_error_, __FILE__, __FUNCTION__, __LINE__,      \
					      passed_on, __VA_ARGS__);                             \
			action;                                                                    \
		}                                                                                  \
	} while (0)

#define NVDLA_NO_FORMAT ((const char *)0)
#define NVDLA_GO_TO_FAIL                                                                           \
	e = nvdla_error_;                                                                          \
	goto fail
#define NVDLA_KEEP_FIRST e = e == NvDlaSuccess ? nvdla_error_ : e

#define REPORT_ERROR(...) NVDLA_ON_ERROR(false, (void)0, __VA_ARGS__, NVDLA_NO_FORMAT)
#define ORIGINATE_ERROR(...)                                                                       \
	NVDLA_ON_ERROR(false, return nvdla_error_, __VA_ARGS__, NVDLA_NO_FORMAT)
#define ORIGINATE_ERROR_FAIL(...)                                                                  \
	NVDLA_ON_ERROR(false, NVDLA_GO_TO_FAIL, __VA_ARGS__, NVDLA_NO_FORMAT)

/* These do nothing for NvDlaSuccess, except that the _FAIL form stores it. */
#define PROPAGATE_ERROR(...) NVDLA_ON_ERROR(true, return nvdla_error_, __VA_ARGS__, NVDLA_NO_FORMAT)
#define PROPAGATE_ERROR_CONTINUE(...)                                                              \
	NVDLA_ON_ERROR(true, NVDLA_KEEP_FIRST, __VA_ARGS__, NVDLA_NO_FORMAT)
#define PROPAGATE_ERROR_FAIL(...) NVDLA_ON_ERROR(true, goto fail, e = __VA_ARGS__, NVDLA_NO_FORMAT)

#endif
