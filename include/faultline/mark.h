/* SPDX-License-Identifier: GPL-2.0 */
/* Naming the sections of a program's run, from C or C++. It needs no library and no privilege. */
#ifndef FAULTLINE_MARK_H
#define FAULTLINE_MARK_H

/*
 * A mark is prctl(FAULTLINE_MARK_OPTION, name, length). The kernel has no such option and refuses
 * it at once; the module sees it go by.
 */
#define FAULTLINE_MARK_OPTION 0x464c4d4b
#define FAULTLINE_MARK_MAX 63

#ifndef __KERNEL__

/*
 * Start a section called @name, which lasts until the recording's next mark. Longer names are cut
 * to FAULTLINE_MARK_MAX bytes, and an empty one is ignored. It does nothing unless the calling
 * thread is being traced, costs one short system call either way, leaves errno alone, and is safe
 * in a signal handler. A seccomp filter must let prctl() through or fail it, and not kill.
 */
static inline void faultline_mark(const char *name)
{
#if defined(__linux__) && defined(__x86_64__) && !defined(__ILP32__)
	long number = 157; /* __NR_prctl */
	unsigned long length = 0;

	/* The module takes no fault to read the name, so this read also brings it into memory. */
	while (length < FAULTLINE_MARK_MAX && ((const volatile char *)name)[length])
		length++;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"((long)FAULTLINE_MARK_OPTION), "S"(name), "d"(length)
			 : "rcx", "r11", "memory");
#else
	(void)name;
#endif
}

#endif

#endif
