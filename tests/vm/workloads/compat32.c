// SPDX-License-Identifier: GPL-2.0
/*
 * A 32-bit program, built without a C library. It writes to 8 pages at 0x40000128, fails an execve
 * of /no/such/32, and becomes ./nothing through execveat.
 */
#define PAGES 8
#define PAGE 4096
#define REGION 0x40000000
#define MARK 0x128

enum { SYS_EXIT = 1, SYS_EXECVE = 11, SYS_OLD_MMAP = 90, SYS_EXECVEAT = 358 };
enum { READ_WRITE = 3, PRIVATE_FIXED_ANONYMOUS = 0x32, CURRENT_DIRECTORY = -100 };

void start(void);

static void call(long number, long first, long second, long third)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(first), "c"(second), "d"(third), "S"(0), "D"(0)
			 : "memory");
}

void start(void)
{
	static const long mapping[] = { REGION,	    (long)PAGES * PAGE,
					READ_WRITE, PRIVATE_FIXED_ANONYMOUS,
					-1,	    0 };
	static const char *const arguments[] = { "program", 0 };

	call(SYS_OLD_MMAP, (long)mapping, 0, 0);
	for (long i = 0; i < PAGES; i++)
		((volatile char *)REGION)[i * PAGE + MARK] = 1;
	call(SYS_EXECVE, (long)"/no/such/32", (long)arguments, 0);
	call(SYS_EXECVEAT, CURRENT_DIRECTORY, (long)"./nothing", (long)arguments);
	call(SYS_EXIT, 1, 0, 0);
}
