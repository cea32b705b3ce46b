// SPDX-License-Identifier: GPL-2.0
/* A fault from a known line of a function with a C++ name. */
#include "region.h"

void store(volatile char *address) __asm__("_ZN8workload5storeEPc");

enum { STORE_LINE = __LINE__ + 3 };
__attribute__((noinline)) void store(volatile char *address)
{
	*address = 1;
}

int main(void)
{
	char *address = anonymous_region(1).start + MARK;

	store(address);
	answer("named-code", "\"address\": %lu, \"line\": %d", (uintptr_t)address, STORE_LINE);
	return 0;
}
