/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a program's own code from what it runs on, which is never the `caller`. */
#ifndef FL_SYMBOLS_RUNTIMES_H
#define FL_SYMBOLS_RUNTIMES_H

#include "base/types.h"

/* Whether the file at @path is all runtime: the loader, a language's library or an allocator. */
bool fl_is_runtime_library(const char *path);
/* The same for code that is linked or inlined into others. @name is demangled; @source may be NULL.
 */
bool fl_is_runtime_function(const char *name, const char *source);

#endif
