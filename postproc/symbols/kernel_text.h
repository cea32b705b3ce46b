/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's code. It differs from vmlinux, since the kernel patches itself. */
#ifndef FL_SYMBOLS_KERNEL_TEXT_H
#define FL_SYMBOLS_KERNEL_TEXT_H

#include "symbols/kallsyms.h"

/*
 * Append to @out, which is empty, an ELF core that holds all the code that @symbols names: the
 * kernel's, modules', BPF programs' and trampolines'. @kcore is the path of /proc/kcore.
 */
enum fl_status fl_copy_kernel_text(const char *kcore, const struct fl_kallsyms *symbols,
				   struct fl_buf *out, struct fl_error *err);

/* This process's vDSO, which is that of every 64-bit process on this kernel; or NULL. */
const void *fl_own_vdso(size_t *size);

#endif
