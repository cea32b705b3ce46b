// SPDX-License-Identifier: GPL-2.0
/* The recorder's file table, fed by a stand-in for the module. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <cmocka.h>
#include <faultline/control.h>

#include "record/file_table.h"

#define REMEMBERED 10

/* It replaces the C library's. The descriptor is the highest id that is in use. */
int ioctl(int fd, unsigned long request, ...)
{
	struct fl_file_entry_request *entry;
	va_list args;
	u32 id;

	va_start(args, request);
	entry = va_arg(args, struct fl_file_entry_request *);
	va_end(args);
	errno = ENOENT;
	if (request != FL_IOC_FILE_ENTRY || entry->info.id > (u32)fd)
		return -1;
	id = entry->info.id;
	entry->path_fd = -1;
	entry->info = (struct fl_file_info){
		.id = id,
		.path_size = snprintf(entry->path, sizeof(entry->path), "/file/%u", id),
	};
	return 0;
}

static void test_a_long_recording_keeps_the_latest_files(void **state)
{
	struct fl_file_table table = { .remembered = REMEMBERED };
	const struct fl_traced_file *files;
	size_t followed = 0, never_asked = 0, count;

	for (int id = 1; id <= 1000; id++) {
		fl_file_table_update(&table, id);
		files = fl_file_table_since(&table, &followed, &count);
		assert_int_equal(count, 1);
		assert_int_equal(files->info.id, id);
		assert_in_range(table.files.count, FL_MIN(id, REMEMBERED), 2 * REMEMBERED);
	}
	assert_string_equal(fl_file_table_get(&table, 991)->path, "/file/991");
	assert_null(fl_file_table_get(&table, 900));
	assert_null(fl_file_table_get(&table, 1001));
	assert_null(fl_file_table_get(&table, 0));
	files = fl_file_table_since(&table, &never_asked, &count);
	assert_int_equal(count, table.files.count);
	assert_string_equal(files[count - 1].path, "/file/1000");
	fl_file_table_deinit(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_long_recording_keeps_the_latest_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
