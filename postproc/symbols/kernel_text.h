/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's code. It differs from vmlinux, since the kernel patches itself. */
#ifndef FL_SYMBOLS_KERNEL_TEXT_H
#define FL_SYMBOLS_KERNEL_TEXT_H

#include "symbols/kallsyms.h"

#define FL_KERNEL_PAGE 4096ULL

/*
 * Against Indirect Target Selection, the kernel sends half of its indirect branches through thunks
 * that it writes at run time, in pages that no symbol names. Is @page the start of one of those?
 */
bool fl_is_its_page(const u8 *page, size_t size);

/*
 * Append to @out, which is empty, an ELF core that holds all the code that @symbols names: the
 * kernel's, modules', BPF programs' and trampolines', and the ITS thunks that it uses.
 * @kcore is the path of /proc/kcore.
 */
enum fl_status fl_copy_kernel_text(const char *kcore, const struct fl_kallsyms *symbols,
				   struct fl_buf *out, struct fl_error *err);

/* This process's vDSO, which is that of every 64-bit process on this kernel; or NULL. */
const void *fl_own_vdso(size_t *size);

#endif
