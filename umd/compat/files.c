// SPDX-License-Identifier: MIT
/* <nvdla_os_inf.h>: files and folders. */
#include <errno.h>
#include <fcntl.h>
#include <nvdla_os_inf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static NvDlaError file_result(bool failed)
{
	return failed ? NvDlaError_FileOperationFailed : NvDlaSuccess;
}

/* For open(), or -1 if the flags make no sense. */
static int open_flags(NvU32 flags)
{
	bool reads = flags & NVDLA_OPEN_READ;
	int mode = reads ? O_RDWR : O_WRONLY;

	if (flags >= 2 * NVDLA_OPEN_APPEND)
		return -1;
	if (flags & NVDLA_OPEN_APPEND)
		return mode | O_CREAT | O_APPEND;
	if (!(flags & NVDLA_OPEN_WRITE))
		return flags == NVDLA_OPEN_READ ? O_RDONLY : -1;
	return reads && !(flags & NVDLA_OPEN_CREATE) ? mode : mode | O_CREAT | O_TRUNC;
}

NvDlaError NvDlaFopen(const char *path, NvU32 flags, NvDlaFileHandle *file)
{
	NvDlaFile *opened;

	if (!path || !file || open_flags(flags) < 0)
		return NvDlaError_BadParameter;
	opened = malloc(sizeof(*opened));
	if (!opened)
		return NvDlaError_InsufficientMemory;
	opened->fd = open(path, open_flags(flags), 0666);
	if (opened->fd < 0) {
		free(opened);
		return NvDlaError_FileOperationFailed;
	}
	*file = opened;
	return NvDlaSuccess;
}

void NvDlaFclose(NvDlaFileHandle file)
{
	if (file)
		close(file->fd);
	free(file);
}

NvDlaError NvDlaFseek(NvDlaFileHandle file, NvS64 offset, NvDlaSeekEnum whence)
{
	static const int origins[] = { SEEK_SET, SEEK_CUR, SEEK_END };

	if (!file || (unsigned int)whence > NvDlaSeek_End)
		return NvDlaError_BadParameter;
	return file_result(lseek(file->fd, offset, origins[whence]) < 0);
}

NvDlaError NvDlaFwrite(NvDlaFileHandle file, const void *data, size_t size)
{
	if (!file || !data)
		return NvDlaError_BadParameter;
	for (size_t done = 0; done < size;) {
		ssize_t step =
			TEMP_FAILURE_RETRY(write(file->fd, (const char *)data + done, size - done));

		if (step <= 0)
			return NvDlaError_FileWriteFailed;
		done += step;
	}
	return NvDlaSuccess;
}

NvDlaError NvDlaFread(NvDlaFileHandle file, void *data, size_t size, size_t *got)
{
	size_t done = 0;

	if (!file || !data)
		return NvDlaError_BadParameter;
	while (done < size) {
		ssize_t step = TEMP_FAILURE_RETRY(read(file->fd, (char *)data + done, size - done));

		if (step < 0)
			return NvDlaError_FileReadFailed;
		if (!step)
			break;
		done += step;
	}
	if (got)
		*got = done;
	return done < size ? NvDlaError_EndOfFile : NvDlaSuccess;
}

NvDlaError NvDlaFgetc(NvDlaFileHandle file, NvU8 *byte)
{
	return NvDlaFread(file, byte, 1, NULL);
}

NvDlaError NvDlaFremove(const char *path)
{
	return path ? file_result(unlink(path)) : NvDlaError_BadParameter;
}

static NvDlaFileType file_type(mode_t mode)
{
	switch (mode & S_IFMT) {
	case S_IFREG:
		return NvDlaFileType_File;
	case S_IFDIR:
		return NvDlaFileType_Directory;
	case S_IFIFO:
		return NvDlaFileType_Fifo;
	case S_IFCHR:
		return NvDlaFileType_CharacterDevice;
	case S_IFBLK:
		return NvDlaFileType_BlockDevice;
	default:
		return NvDlaFileType_Unknown;
	}
}

static NvDlaStatType describe(const struct stat *facts)
{
	return (NvDlaStatType){ facts->st_size, file_type(facts->st_mode), facts->st_mtime };
}

NvDlaError NvDlaStat(const char *path, NvDlaStatType *status)
{
	struct stat facts;

	if (!path || !status)
		return NvDlaError_BadParameter;
	*status = stat(path, &facts) ? (NvDlaStatType){ 0 } : describe(&facts);
	return NvDlaSuccess;
}

NvDlaError NvDlaFstat(NvDlaFileHandle file, NvDlaStatType *status)
{
	struct stat facts;

	if (!file || !status)
		return NvDlaError_BadParameter;
	if (fstat(file->fd, &facts))
		return NvDlaError_FileOperationFailed;
	*status = describe(&facts);
	return NvDlaSuccess;
}

NvU64 NvDlaStatGetSize(NvDlaStatType *status)
{
	return status ? status->size : 0;
}

NvDlaError NvDlaMkdir(char *path)
{
	return path ? file_result(mkdir(path, 0700)) : NvDlaError_BadParameter;
}

NvDlaError NvDlaOpendir(const char *path, NvDlaDirHandle *folder)
{
	NvDlaDir *opened;

	if (!path || !folder)
		return NvDlaError_BadParameter;
	opened = malloc(sizeof(*opened));
	if (!opened)
		return NvDlaError_InsufficientMemory;
	opened->dir = opendir(path);
	if (!opened->dir) {
		free(opened);
		return NvDlaError_DirOperationFailed;
	}
	*folder = opened;
	return NvDlaSuccess;
}

NvDlaError NvDlaReaddir(NvDlaDirHandle folder, char *name, size_t size)
{
	const struct dirent *entry;

	if (!folder || !name || !size)
		return NvDlaError_BadParameter;
	entry = readdir(folder->dir);
	if (!entry)
		return NvDlaError_EndOfDirList;
	snprintf(name, size, "%s", entry->d_name);
	return NvDlaSuccess;
}

void NvDlaClosedir(NvDlaDirHandle folder)
{
	if (folder)
		closedir(folder->dir);
	free(folder);
}
