// SPDX-License-Identifier: GPL-2.0
/* Built twice, with a different NAME, to be loaded one after the other at one address. */
#include <string.h>

void plugin_touch(char *start, long size);

static volatile int sink;

static __attribute__((noinline)) void NAME(char *start, long size)
{
	memset(start, 1, size);
	sink++;
}

void plugin_touch(char *start, long size)
{
	NAME(start, size);
	sink++;
}
