// SPDX-License-Identifier: GPL-2.0
/*
 * libdebuginfod is loaded only when it is wanted. It brings libcurl and some thirty other
 * libraries, which would slow the start of every command, and run as root in the recorder.
 */
#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

bool fl_debuginfod_is_wanted(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	return urls && *urls;
}

char *fl_debuginfod_fetch(enum fl_fetched what, const u8 *build_id, size_t size)
{
	int (*find)(void *client, const u8 *build_id, int size, char **path);
	void (*end)(void *client);
	void *(*begin)(void);
	void *library, *client;
	char *path = NULL;

	if (!size || !fl_debuginfod_is_wanted())
		return NULL;
	library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);
	if (!library)
		return NULL;
	begin = dlsym(library, "debuginfod_begin");
	end = dlsym(library, "debuginfod_end");
	find = dlsym(library, what == FL_FETCH_BINARY ? "debuginfod_find_executable" :
							"debuginfod_find_debuginfo");
	client = begin && end && find ? begin() : NULL;
	if (client) {
		int fd = find(client, build_id, (int)size, &path);

		if (fd >= 0)
			close(fd);
		end(client);
	}
	dlclose(library);
	return path;
}
