// SPDX-License-Identifier: GPL-2.0
#include "dump/syscalls.h"

#include <stdio.h>

static const struct {
	int number;
	const char *name;
} calls[] = {
	{ 0, "read" },
	{ 1, "write" },
	{ 9, "mmap" },
	{ 10, "mprotect" },
	{ 11, "munmap" },
	{ 12, "brk" },
	{ 16, "ioctl" },
	{ 17, "pread64" },
	{ 18, "pwrite64" },
	{ 25, "mremap" },
	{ 26, "msync" },
	{ 27, "mincore" },
	{ 28, "madvise" },
	{ 30, "shmat" },
	{ 56, "clone" },
	{ 57, "fork" },
	{ 58, "vfork" },
	{ 59, "execve" },
	{ 60, "exit" },
	{ 67, "shmdt" },
	{ 101, "ptrace" },
	{ 149, "mlock" },
	{ 150, "munlock" },
	{ 151, "mlockall" },
	{ 152, "munlockall" },
	{ 157, "prctl" },
	{ 202, "futex" },
	{ 231, "exit_group" },
	{ 237, "mbind" },
	{ 256, "migrate_pages" },
	{ 279, "move_pages" },
	{ 310, "process_vm_readv" },
	{ 311, "process_vm_writev" },
	{ 325, "mlock2" },
	{ 329, "pkey_mprotect" },
	{ 427, "io_uring_register" },
	{ 435, "clone3" },
	{ 440, "process_madvise" },
};

const char *fl_syscall_name(struct fl_context *context, int number)
{
	char text[32];

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (calls[i].number == number)
			return calls[i].name;
	snprintf(text, sizeof(text), "system call %d", number);
	return fl_intern(context, text);
}
