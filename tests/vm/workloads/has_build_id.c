// SPDX-License-Identifier: GPL-2.0
/*
 * Succeeds if the unfinished DUMP has a file entry for PATH with a build id. The path alone proves
 * nothing: the C library leaves it on a program's stack, and the dump may hold a copy of that.
 */
#include "workload.h"

#include <sys/stat.h>

#include <faultline/dump.h>

int main(int argc, char **argv)
{
	struct fl_file_info entry;
	const char *dump, *path;
	struct stat status;
	int fd;

	if (argc != 3)
		errx(2, "usage: has_build_id DUMP PATH");
	path = argv[2];
	fd = open(argv[1], O_RDONLY);
	if (fd < 0 || fstat(fd, &status) || status.st_size <= (off_t)sizeof(entry))
		return 1;
	dump = (const char *)must(mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0));
	for (const char *at = dump + sizeof(entry);
	     (at = memmem(at, dump + status.st_size - at, path, strlen(path))); at++) {
		memcpy(&entry, at - sizeof(entry), sizeof(entry));
		if (entry.path_size == strlen(path) && entry.build_id_size)
			return 0;
	}
	return 1;
}
