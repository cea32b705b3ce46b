// SPDX-License-Identifier: GPL-2.0
#include "base/temporary.h"

#include <fcntl.h>

#include "base/alloc.h"

int fl_temporary_beside(const char *target, char **name)
{
	const char *slash = strrchr(target, '/');
	int fd;

	*name = fl_asprintf("%.*s.faultline-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
	fd = mkostemp(*name, O_CLOEXEC);
	if (fd < 0) {
		free(*name);
		*name = NULL;
	}
	return fd;
}
