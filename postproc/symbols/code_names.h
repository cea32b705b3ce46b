/* SPDX-License-Identifier: GPL-2.0 */
/* What a binary, a JIT's map or a dump says of one instruction, before any of it is demangled. */
#ifndef FL_SYMBOLS_CODE_NAMES_H
#define FL_SYMBOLS_CODE_NAMES_H

#include "base/types.h"

#define FL_MAX_INLINED 64

struct fl_source_place {
	const char *symbol;
	const char *source; /* or NULL */
	u32 line; /* of the instruction in the first place, and of the inlined call in the others */
};

/* The strings belong to whatever filled this in. */
struct fl_code_names {
	u32 count; /* 0 if no symbol covers the instruction */
	bool in_static_runtime; /* it is part of a C library that was linked statically */
	u64 offset; /* from the start of the function, which can be known even without a symbol */
	/* The innermost inlined function is first. The last is the one that has the symbol. */
	struct fl_source_place places[FL_MAX_INLINED];
};

#endif
