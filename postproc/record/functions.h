/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel functions that `record --calls` follows. */
#ifndef FL_RECORD_FUNCTIONS_H
#define FL_RECORD_FUNCTIONS_H

#include "base/buf.h"
#include "base/error.h"

/* Append the default set, and what matches @globs, to @names: each once, and ended by a NUL. */
enum fl_status fl_functions_choose(struct fl_buf *names, const char *const *globs, size_t count,
				   struct fl_error *err);

#endif
