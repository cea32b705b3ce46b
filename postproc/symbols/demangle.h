/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FL_SYMBOLS_DEMANGLE_H
#define FL_SYMBOLS_DEMANGLE_H

#include "base/context.h"

/* A C++ or Rust @symbol as its source spells it, any other as it is; interned. "@plt" is kept. */
const char *fl_demangle(struct fl_context *context, const char *symbol);

#endif
