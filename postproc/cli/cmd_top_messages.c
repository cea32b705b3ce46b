// SPDX-License-Identifier: GPL-2.0
#include "cli/cmd_top_messages.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/helper.h"

FILE *fl_memfd_create(void)
{
	int fd = memfd_create("faultline-top", MFD_CLOEXEC);
	FILE *memfd = fd < 0 ? NULL : fdopen(fd, "w");

	if (!memfd && fd >= 0)
		close(fd);
	return memfd;
}

bool fl_memfd_send(int socket, const void *message, size_t size, FILE *memfd)
{
	bool sent = !fflush(memfd) && !ferror(memfd) &&
		    fl_helper_send(socket, message, size, fileno(memfd));

	fclose(memfd);
	return sent;
}

bool fl_memfd_read(int fd, struct fl_buf *bytes)
{
	struct stat file;
	bool whole;

	bytes->size = 0;
	whole = !fstat(fd, &file) &&
		pread(fd, fl_buf_reserve(bytes, file.st_size), file.st_size, 0) == file.st_size;
	if (whole)
		bytes->size = file.st_size;
	close(fd);
	return whole;
}
