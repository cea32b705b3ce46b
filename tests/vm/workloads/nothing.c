// SPDX-License-Identifier: GPL-2.0
/* The shortest life a program can have. Built without a C library. */
#include <asm/unistd.h>

void start(void);

void start(void)
{
	__asm__ volatile("syscall" : : "a"(__NR_exit), "D"(0));
}
