/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every kernel version test. The rest of the module is written for the newest kernel, and Kbuild
 * includes this ahead of each file to supply what older ones lack.
 */
#ifndef FL_COMPAT_COMPAT_H
#define FL_COMPAT_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "faultline needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_X86_64) || !defined(CONFIG_SMP)
#error "faultline needs x86-64 and CONFIG_SMP"
#endif
#if !defined(CONFIG_KRETPROBES) || !defined(CONFIG_DYNAMIC_FTRACE) || !defined(CONFIG_DEBUG_FS)
#error "faultline needs CONFIG_KPROBES, CONFIG_DYNAMIC_FTRACE and CONFIG_DEBUG_FS"
#endif

#define FL_KERNEL_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

/*
 * What else the direct hook needs is checked as it is compiled, and as it is attached. kCFI and
 * FineIBT rewrite the start of functions at boot, in ways that those checks were not made for.
 */
#if defined(CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS) && !defined(CONFIG_CFI_CLANG) && \
	!defined(CONFIG_CFI)
#define FL_HAVE_DIRECT_HOOK 1
#else
#define FL_HAVE_DIRECT_HOOK 0
#endif

#ifdef __ASSEMBLY__

#if defined(CONFIG_MITIGATION_CALL_DEPTH_TRACKING) || defined(CONFIG_CALL_DEPTH_TRACKING)
#define FL_CALL_DEPTH_ACCOUNT CALL_DEPTH_ACCOUNT
#else
#define FL_CALL_DEPTH_ACCOUNT
#endif

#else

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/crc32.h>
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/kernfs.h>
#include <linux/mm.h>

#if FL_KERNEL_BEFORE(6, 16)
#include <asm/trace/exceptions.h>
#else
#include <trace/events/exceptions.h>
#endif

#ifndef ftrace_regs_get_argument
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(&(fregs)->regs, n)
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

/* The field became an RCU pointer in Linux 6.15. Call it under rcu_read_lock(). */
#define fl_kernfs_name(node) ((const char __force *)READ_ONCE((node)->name))

#if FL_KERNEL_BEFORE(6, 5)
#define get_user_pages_remote(mm, address, count, flags, pages, locked) \
	get_user_pages_remote(mm, address, count, flags, pages, NULL, locked)
#endif

#if FL_KERNEL_BEFORE(6, 3)
#define vm_flags_mod(vma, set, clear) ((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

#if FL_KERNEL_BEFORE(6, 4)
#define FAULT_FLAG_VMA_LOCK 0
#define register_ftrace_direct register_ftrace_direct_multi
#define unregister_ftrace_direct(ops, address, free) unregister_ftrace_direct_multi(ops, address)
#endif

#if FL_KERNEL_BEFORE(6, 7)
#define file_user_path(file) (&(file)->f_path)
#endif

#if FL_KERNEL_BEFORE(6, 13)
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = callback;       \
	} while (0)
#endif

#if FL_KERNEL_BEFORE(6, 15)
#define crc32c __crc32c_le
#endif

#if FL_KERNEL_BEFORE(6, 18)
typedef unsigned long fl_clone_flags_t;
#else
typedef u64 fl_clone_flags_t;
#endif

/* Stable kernels gained the accessor at different times, so it has a name of our own. */
static inline struct timespec64 fl_inode_mtime(const struct inode *inode)
{
#if FL_KERNEL_BEFORE(6, 7)
	return inode->i_mtime;
#else
	return inode_get_mtime(inode);
#endif
}

/* get_mm_exe_file(), which is not exported. Call it under rcu_read_lock(). */
static inline struct file *fl_get_exe_file(struct mm_struct *mm)
{
#if FL_KERNEL_BEFORE(6, 7)
	struct file *file = rcu_dereference(mm->exe_file);

	return file && get_file_rcu(file) ? file : NULL;
#else
	return get_file_rcu(&mm->exe_file);
#endif
}

#endif /* __ASSEMBLY__ */

#endif
