// SPDX-License-Identifier: MIT
/* The NvDla helper functions, and the error macros. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NVDLA_UTILS_ERROR_TAG "TEST"
#define NVDLA_UTILS_ERROR_PATH "unit/"
#include "ErrorMacros.h"
#include "nvdla_os_inf.h"

#define ok(call) assert_int_equal(call, NvDlaSuccess)

static char folder[] = "/tmp/nvdla-helpers-XXXXXX";

static int enter_folder(void **state)
{
	(void)state;
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	(void)state;
	return rmdir(folder);
}

/* Writes two bytes, and returns the size that the file then has. */
static NvU64 size_after(NvU32 flags)
{
	NvDlaFileHandle file;
	NvDlaStatType status;

	ok(NvDlaFopen("file", flags, &file));
	ok(NvDlaFwrite(file, "ab", 2));
	ok(NvDlaFstat(file, &status));
	NvDlaFclose(file);
	assert_int_equal(status.type, NvDlaFileType_File);
	return NvDlaStatGetSize(&status);
}

static void open_flags_keep_or_empty_a_file(void **state)
{
	const NvU32 both = NVDLA_OPEN_READ | NVDLA_OPEN_WRITE;
	NvDlaFileHandle file;

	(void)state;
	assert_int_equal(NvDlaFopen("file", both, &file), NvDlaError_FileOperationFailed);
	assert_int_equal(NvDlaFopen("file", NVDLA_OPEN_CREATE, &file), NvDlaError_BadParameter);
	assert_int_equal(size_after(NVDLA_OPEN_APPEND), 2);
	assert_int_equal(size_after(NVDLA_OPEN_APPEND | both), 4);
	assert_int_equal(size_after(both), 4);
	assert_int_equal(size_after(both | NVDLA_OPEN_CREATE), 2);
	assert_int_equal(size_after(NVDLA_OPEN_APPEND), 4);
	assert_int_equal(size_after(NVDLA_OPEN_WRITE), 2);
	ok(NvDlaFremove("file"));
	assert_int_equal(NvDlaFremove("file"), NvDlaError_FileOperationFailed);
}

static void a_short_read_is_the_end_of_the_file(void **state)
{
	NvDlaFileHandle file;
	NvU8 bytes[4];
	size_t got;

	(void)state;
	size_after(NVDLA_OPEN_WRITE);
	ok(NvDlaFopen("file", NVDLA_OPEN_READ, &file));
	ok(NvDlaFread(file, bytes, 2, &got));
	ok(NvDlaFseek(file, -1, NvDlaSeek_End));
	assert_int_equal(NvDlaFread(file, bytes, 4, &got), NvDlaError_EndOfFile);
	assert_true(got == 1 && bytes[0] == 'b');
	ok(NvDlaFseek(file, -2, NvDlaSeek_Cur));
	ok(NvDlaFgetc(file, bytes));
	assert_int_equal(bytes[0], 'a');
	assert_int_equal(NvDlaFwrite(file, bytes, 1), NvDlaError_FileWriteFailed);
	NvDlaFclose(file);
	ok(NvDlaFremove("file"));
}

static void folders_are_made_and_listed(void **state)
{
	char name[] = "inner", entry[3];
	NvDlaDirHandle listing;
	NvDlaStatType status;
	int found = 0;

	(void)state;
	ok(NvDlaStat(name, &status));
	assert_int_equal(status.type, NvDlaFileType_Unknown);
	assert_int_equal(NvDlaOpendir(name, &listing), NvDlaError_DirOperationFailed);
	ok(NvDlaMkdir(name));
	ok(NvDlaStat(name, &status));
	assert_int_equal(status.type, NvDlaFileType_Directory);
	ok(NvDlaOpendir(".", &listing));
	while (NvDlaReaddir(listing, entry, sizeof(entry)) != NvDlaError_EndOfDirList)
		found += entry[0] == 'i' && entry[1] == 'n' && !entry[2];
	NvDlaClosedir(listing);
	assert_int_equal(found, 1);
	rmdir(name);
}

static void sleep_and_fill(void *memory)
{
	NvDlaSleepMS(20);
	NvDlaMemset(memory, 'x', 3);
}

static void a_thread_is_joined(void **state)
{
	NvU32 start = NvDlaGetTimeMS();
	char *memory = NvDlaAlloc(3);
	NvDlaThreadHandle thread;

	(void)state;
	ok(NvDlaThreadCreate(sleep_and_fill, memory, &thread));
	NvDlaThreadJoin(thread);
	assert_memory_equal(memory, "xxx", 3);
	assert_true(NvDlaGetTimeMS() - start >= 20);
	NvDlaFree(memory);
}

static NvDlaError inner(void)
{
	PROPAGATE_ERROR(NvDlaSuccess, "never shown");
#line 7
	ORIGINATE_ERROR(NvDlaError_BadValue, "%d is %s", 3, "odd");
}

static NvDlaError outer(void)
{
	NvDlaError e;

	PROPAGATE_ERROR_FAIL(NvDlaSuccess);
#line 9
	PROPAGATE_ERROR_FAIL(inner());
	e = NvDlaSuccess;
fail:
	return e;
}

static void errors_are_logged_on_their_way_up(void **state)
{
	FILE *console = stdout;
	NvDlaError error;
	char *text;
	size_t size;

	(void)state;
	stdout = open_memstream(&text, &size);
	error = outer();
	NvDlaDebugPrintf("%s", NvDlaUtilsGetNvErrorString(error));
	fclose(stdout);
	stdout = console;
	assert_string_equal(text,
			    "(TEST) Error 0x0000000b: 3 is odd "
			    "(in test_compat_helpers.c, function inner(), line 7)\n"
			    "(TEST) Error 0x0000000b: "
			    "(propagating from test_compat_helpers.c, function outer(), line 9)\n"
			    "BadValue");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(open_flags_keep_or_empty_a_file),
		cmocka_unit_test(a_short_read_is_the_end_of_the_file),
		cmocka_unit_test(folders_are_made_and_listed),
		cmocka_unit_test(a_thread_is_joined),
		cmocka_unit_test(errors_are_logged_on_their_way_up),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
