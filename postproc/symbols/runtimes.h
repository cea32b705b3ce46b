/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a program's own code from what it runs on, which is never the `caller`. */
#ifndef FL_SYMBOLS_RUNTIMES_H
#define FL_SYMBOLS_RUNTIMES_H

#include "base/context.h"

/* Whether the file at @path, interned, is all runtime: the loader, a library or an allocator. */
bool fl_is_runtime_library(struct fl_context *context, const char *path);
/* The same for code that is linked or inlined into others. Both are interned, or @source NULL. */
bool fl_is_runtime_function(struct fl_context *context, const char *name, const char *source);

#endif
