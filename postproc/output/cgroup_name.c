// SPDX-License-Identifier: GPL-2.0
#include "output/cgroup_name.h"

#define HEX_DIGITS "0123456789abcdef"
#define CONTAINER_ID_DIGITS 64
#define SHORT_CONTAINER_ID_DIGITS 12
#define POD_ID_DIGITS 32
#define SHORT_POD_ID_DIGITS 8

/* The "pod" in "kubepods-burstable-podUUID.slice" or in "podUUID"; or NULL. */
static const char *find_pod(const char *part)
{
	for (const char *pod = part; (pod = strstr(pod, "pod")); pod++)
		if (strspn(pod + strlen("pod"), HEX_DIGITS "-_") >= POD_ID_DIGITS)
			return pod;
	return NULL;
}

static const char *find_container_id(const char *part)
{
	for (; *part; part++)
		if (strspn(part, HEX_DIGITS) == CONTAINER_ID_DIGITS)
			return part;
	return NULL;
}

static bool is_slice(const char *part)
{
	const char *suffix = strrchr(part, '.');

	return suffix && !strcmp(suffix, ".slice");
}

void fl_add_short_cgroup(struct fl_buf *out, const char *path)
{
	char *copy = fl_strdup(path);

	for (char *rest = copy; rest;) {
		const char *part = strsep(&rest, "/");
		const char *pod = find_pod(part);
		const char *container = find_container_id(part);

		if (pod)
			fl_buf_add(out, pod, strlen("pod") + SHORT_POD_ID_DIGITS);
		else if (container)
			fl_buf_add(out, part, container - part + SHORT_CONTAINER_ID_DIGITS);
		else if (rest && is_slice(part))
			continue;
		else
			fl_buf_add_string(out, part);
		/* What has lost its first slices is no longer a path from the root. */
		if (rest && (*part || !strstr(rest, ".slice/")))
			fl_buf_add_byte(out, '/');
	}
	free(copy);
}
