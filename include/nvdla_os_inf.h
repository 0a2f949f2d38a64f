/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Wrappers of libc that existing programs take from the library. New programs use libc. */
#ifndef NVDLA_OS_INF_H
#define NVDLA_OS_INF_H

#include <dirent.h>
#include <stddef.h>

#include "dlaerror.h"
#include "dlatypes.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

void *NvDlaAlloc(size_t size);
void NvDlaFree(void *memory);
void NvDlaMemset(void *memory, NvU8 byte, size_t size);

/* printf(). It has no format attribute, which would break builds that used to pass. */
void NvDlaDebugPrintf(const char *format, ...);

NvU32 NvDlaGetTimeMS(void); /* on CLOCK_MONOTONIC */
void NvDlaSleepMS(NvU32 milliseconds);

/* Threads */

typedef struct NvDlaThreadRec {
	void *handle;
} NvDlaThread, *NvDlaThreadHandle;

typedef void (*NvDlaThreadFunction)(void *argument);

/* *thread is set before the function starts. Joining frees it. */
NvDlaError NvDlaThreadCreate(NvDlaThreadFunction function, void *argument,
			     NvDlaThreadHandle *thread);
void NvDlaThreadJoin(NvDlaThreadHandle thread);
void NvDlaThreadYield(void);

/* Files */

typedef struct NvDlaFileRec {
	int fd;
} NvDlaFile, *NvDlaFileHandle;

/* WRITE creates and empties the file, unless it comes with READ alone. APPEND creates it. */
#define NVDLA_OPEN_WRITE 0x1
#define NVDLA_OPEN_READ 0x2
#define NVDLA_OPEN_CREATE 0x4
#define NVDLA_OPEN_APPEND 0x8

typedef enum NvDlaSeek {
	NvDlaSeek_Set,
	NvDlaSeek_Cur,
	NvDlaSeek_End
} NvDlaSeekEnum;

NvDlaError NvDlaFopen(const char *path, NvU32 flags, NvDlaFileHandle *file);
void NvDlaFclose(NvDlaFileHandle file);
NvDlaError NvDlaFseek(NvDlaFileHandle file, NvS64 offset, NvDlaSeekEnum whence);
NvDlaError NvDlaFwrite(NvDlaFileHandle file, const void *data, size_t size);
NvDlaError NvDlaFremove(const char *path);

/* Less than was asked for is NvDlaError_EndOfFile. @got may be NULL. */
NvDlaError NvDlaFread(NvDlaFileHandle file, void *data, size_t size, size_t *got);
NvDlaError NvDlaFgetc(NvDlaFileHandle file, NvU8 *byte);

typedef enum {
	NvDlaFileType_Unknown,
	NvDlaFileType_File,
	NvDlaFileType_Directory,
	NvDlaFileType_Fifo,
	NvDlaFileType_CharacterDevice,
	NvDlaFileType_BlockDevice,
	NvDlaFileType_Force32 = 0x7fffffff
} NvDlaFileType;

typedef struct NvDlaStatTypeRec {
	NvU64 size;
	NvDlaFileType type;
	NvU64 mtime; /* seconds */
} NvDlaStatType;

/* A missing file is a success, of NvDlaFileType_Unknown, as existing programs expect. */
NvDlaError NvDlaStat(const char *path, NvDlaStatType *status);
NvDlaError NvDlaFstat(NvDlaFileHandle file, NvDlaStatType *status);
NvU64 NvDlaStatGetSize(NvDlaStatType *status);

/* Folders */

typedef struct NvDlaDirRec {
	DIR *dir;
} NvDlaDir, *NvDlaDirHandle;

NvDlaError NvDlaMkdir(char *path); /* for its owner alone */
NvDlaError NvDlaOpendir(const char *path, NvDlaDirHandle *folder);
NvDlaError NvDlaReaddir(NvDlaDirHandle folder, char *name, size_t size);
void NvDlaClosedir(NvDlaDirHandle folder);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
