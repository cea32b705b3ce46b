// SPDX-License-Identifier: GPL-2.0
/*
 * Exec itself until a process has made RELAY_EXECS, counting the one that started it. Built without
 * a C library, so that a million are in reach of an emulator. Its argument is the tally, in unary.
 */
#include <asm/unistd.h>

#define RELAY_EXECS 20

void run(char **argv);

__asm__(".globl start; start: lea 8(%rsp), %rdi; call run");

void run(char **argv)
{
	char tally[RELAY_EXECS + 1];
	char *next[] = { argv[0], tally, 0 };
	long length = 0, result = 0;

	for (; argv[1] && argv[1][length]; length++)
		tally[length] = 'I';
	tally[length++] = 'I';
	tally[length] = '\0';
	if (length < RELAY_EXECS)
		__asm__ volatile("syscall"
				 : "=a"(result)
				 : "a"(__NR_execve), "D"(argv[0]), "S"(next), "d"(0)
				 : "rcx", "r11", "memory");
	__asm__ volatile("syscall" : : "a"(__NR_exit), "D"(result));
}
