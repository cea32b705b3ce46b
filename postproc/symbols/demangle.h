/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FL_SYMBOLS_DEMANGLE_H
#define FL_SYMBOLS_DEMANGLE_H

#include "base/context.h"

/* A C++ or Rust @symbol as its source spells it, any other as it is; interned. "@plt" is kept. */
const char *fl_demangle(struct fl_context *context, const char *symbol);
/* The same without parameters, or the suffix of a compiler's copy such as ".cold" or ".isra.0". */
const char *fl_demangle_bare(struct fl_context *context, const char *symbol);

#endif
