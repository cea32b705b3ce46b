// SPDX-License-Identifier: GPL-2.0
#include "record/kernel_files.h"

#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define READ_SIZE 8192

char *fl_read_kernel_file(struct fl_buf *text, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	ssize_t size;
	int fd;

	va_start(args, fmt);
	size = vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	fd = size < PATH_MAX ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return NULL;
	text->size = 0;
	while ((size = read(fd, fl_buf_reserve(text, READ_SIZE), READ_SIZE)) > 0)
		text->size += size;
	close(fd);
	if (text->size && text->data[text->size - 1] == '\n')
		text->size--;
	return size < 0 ? NULL : (char *)fl_buf_string(text);
}

u64 fl_keyed_number(const char *text, const char *key)
{
	const size_t size = strlen(key);

	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (!strncmp(line, key, size) && (line[size] == ' ' || line[size] == ':'))
			return strtoull(line + size + 1, NULL, 10);
	}
	return FL_UNKNOWN;
}

char *fl_find_mount(const char *type)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *entry;
	char *found = NULL;

	while (mounts && !found && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, type))
			found = fl_strdup(entry->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return found;
}
