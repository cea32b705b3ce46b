/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel functions that `record --calls` follows. */
#ifndef FL_RECORD_FUNCTIONS_H
#define FL_RECORD_FUNCTIONS_H

#include <faultline/records.h>

#include "base/buf.h"
#include "base/context.h"
#include "base/error.h"

/* Append the default set, and what matches @globs, to @names: each once, and ended by a NUL. */
enum fl_status fl_functions_choose(struct fl_context *context, struct fl_buf *names,
				   const char *const *globs, size_t count, struct fl_error *err);

/* Add to @called the address of each function that is entered in @page, which is the module's. */
void fl_functions_find_called(struct fl_map *called, const struct fl_page *page);
/* Warn of each glob that matches none of those. @control is any descriptor of the module's. */
void fl_functions_warn_of_uncalled(struct fl_context *context, const struct fl_map *called,
				   int control, const char *const *globs, size_t count);

#endif
