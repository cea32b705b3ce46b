/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FL_PT_KERNEL_H
#define FL_PT_KERNEL_H

#include "pt/code.h"

/*
 * Fill in @code's kernel text and symbols from the best place that has them, and the recording's
 * _stext. Fails only if the options name a symbol file that cannot be read.
 */
enum fl_status fl_pt_find_kernel(struct fl_pt_code *code, struct fl_error *err);

#endif
