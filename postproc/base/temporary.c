// SPDX-License-Identifier: GPL-2.0
#include "base/temporary.h"

#include <fcntl.h>
#include <unistd.h>

int fl_temporary_beside(struct fl_context *context, const char *target, char **name)
{
	const char *slash = strrchr(target, '/');
	int fd;

	*name = fl_asprintf("%.*s.faultline-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
	fd = mkostemp(*name, O_CLOEXEC);
	if (fd < 0) {
		free(*name);
		*name = NULL;
		return -1;
	}
	context->temporaries[!!context->temporaries[0]] = *name;
	return fd;
}

void fl_temporary_release(struct fl_context *context, char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(context->temporaries); i++)
		if (context->temporaries[i] == name)
			context->temporaries[i] = NULL;
	free(name);
}

void fl_temporary_abandon(const struct fl_context *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(context->temporaries); i++)
		if (context->temporaries[i])
			unlink(context->temporaries[i]);
}

const char *fl_temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

int fl_temporary_nameless(void)
{
	char *path = fl_asprintf("%s/faultline-XXXXXX", fl_temporary_directory());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}
