// SPDX-License-Identifier: GPL-2.0
/*
 * The system calls that change an address space. They are hooked where they enter the kernel,
 * which is the one place whose names and arguments no kernel will change.
 */
#include <linux/file.h>
#include <linux/mman.h>

#include "../code_map.h"
#include "../operation.h"
#include "../writer.h"
#include "hooks.h"
#include "syscall.h"

/* The loader unmaps only what it has just mapped. It lies above the libraries that it loads. */
static bool is_loaders_call(unsigned long regs)
{
	const struct fl_slot *slot = fl_current_slot();

	return slot && slot->program.loading &&
	       ((struct pt_regs *)regs)->ip >= slot->program.loader_base;
}

static u32 file_id_of(int fd)
{
	struct file *file = fget(fd);
	u32 id;

	if (!file)
		return 0;
	fl_slot_hold();
	id = fl_current_slot() ? fl_data_file_id(file) : 0;
	fl_slot_release();
	fput(file);
	return id;
}

static bool on_mmap(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	struct fl_call_details call = {
		.address = fl_syscall_argument(regs, 0),
		.length = fl_syscall_argument(regs, 1),
		.mode = fl_syscall_argument(regs, 2),
		.flags = fl_syscall_argument(regs, 3),
	};

	if (!(call.flags & MAP_ANONYMOUS)) {
		call.file = file_id_of(fl_syscall_argument(regs, 4));
		/* The 32-bit call counts in pages. */
		call.offset = fl_syscall_argument(regs, 5) << (in_ia32_syscall() ? PAGE_SHIFT : 0);
	}
	return fl_operation_begin(FL_OPERATION_MMAP, &call,
				  (call.flags & MAP_FIXED) && !is_loaders_call(regs));
}

/* mmap() and mprotect(), which both have the protection as their third argument. */
static void on_protection_return(const struct fl_site *site, long result)
{
	fl_operation_return(site->value, result);
	/* An mprotect() that fails may have changed a part of its range. */
	if ((site->value == FL_OPERATION_MPROTECT || !IS_ERR_VALUE(result)) &&
	    (fl_syscall_argument((unsigned long)current_pt_regs(), 2) & PROT_EXEC))
		atomic_inc(fl_code_changes(current->mm));
}

static bool on_munmap(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	const struct fl_call_details call = {
		.address = fl_syscall_argument(regs, 0),
		.length = fl_syscall_argument(regs, 1),
	};

	return fl_operation_begin(FL_OPERATION_MUNMAP, &call, !is_loaders_call(regs));
}

static bool on_mremap(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	const struct fl_call_details call = {
		.address = fl_syscall_argument(regs, 0),
		.length = fl_syscall_argument(regs, 1),
		.new_length = fl_syscall_argument(regs, 2),
		.flags = fl_syscall_argument(regs, 3),
	};

	return fl_operation_begin(FL_OPERATION_MREMAP, &call,
				  call.new_length < call.length || (call.flags & MREMAP_FIXED));
}

static bool gives_pages_back(int advice)
{
	return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
	       advice == MADV_PAGEOUT || advice == MADV_DONTNEED_LOCKED;
}

/* mprotect() and madvise(). */
static bool on_range_call(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	const struct fl_call_details call = {
		.address = fl_syscall_argument(regs, 0),
		.length = fl_syscall_argument(regs, 1),
		.mode = fl_syscall_argument(regs, 2),
	};

	return fl_operation_begin(site->value, &call,
				  site->value == FL_OPERATION_MADVISE &&
					  gives_pages_back(call.mode));
}

static void on_madvise_return(const struct fl_site *site, long result)
{
	/* What the page says of the mapping's advice may no longer hold. */
	fl_with_current_slot(slot, {
		if (!slot->operation.drops_pages)
			fl_slot_forget_page(slot);
	});
	fl_operation_return(FL_OPERATION_MADVISE, result);
}

static bool on_brk(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	const struct fl_call_details call = { .address = READ_ONCE(current->mm->brk) };
	unsigned long wanted = fl_syscall_argument(regs, 0);

	return fl_operation_begin(FL_OPERATION_BRK, &call, wanted && wanted < call.address);
}

static void on_return(const struct fl_site *site, long result)
{
	fl_operation_return(site->value, result);
}

#define SITE(function, enter, leave, type, flags)                                  \
	{                                                                          \
		function, enter, leave, FL_OPERATION_##type, FL_RECORD_OPERATIONS, \
			FL_SITE_HOT | flags                                        \
	}
#define IN_BOTH_ABIS(name, enter, leave, type)          \
	SITE("__x64_sys_" name, enter, leave, type, 0), \
		SITE("__ia32_sys_" name, enter, leave, type, FL_SITE_MAY_LACK)

static const struct fl_site sites[] = {
	SITE("__x64_sys_mmap", on_mmap, on_protection_return, MMAP, 0),
	SITE("__ia32_sys_mmap_pgoff", on_mmap, on_protection_return, MMAP, FL_SITE_MAY_LACK),
	IN_BOTH_ABIS("munmap", on_munmap, on_return, MUNMAP),
	IN_BOTH_ABIS("mremap", on_mremap, on_return, MREMAP),
	IN_BOTH_ABIS("mprotect", on_range_call, on_protection_return, MPROTECT),
	IN_BOTH_ABIS("pkey_mprotect", on_range_call, on_protection_return, MPROTECT),
	IN_BOTH_ABIS("madvise", on_range_call, on_madvise_return, MADVISE),
	IN_BOTH_ABIS("brk", on_brk, on_return, BRK),
	{},
};

const struct fl_hooks fl_mapping_call_hooks = { .sites = sites };
