// SPDX-License-Identifier: GPL-2.0
#include "symbols/demangle.h"

#include "base/context.h"

/* libiberty has a macro of this name too. */
#undef ARRAY_SIZE
#include <libiberty/demangle.h>

const char *fl_demangle(struct fl_context *context, const char *symbol)
{
	size_t length = strcspn(symbol, "@") ?: strlen(symbol);
	/* Any other suffix is a symbol version. */
	const char *suffix = strcmp(symbol + length, "@plt") ? "" : "@plt";
	char *bare = fl_asprintf("%.*s", (int)length, symbol);
	char *plain = cplus_demangle(bare, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
	char *whole = fl_asprintf("%s%s", plain ?: bare, suffix);
	const char *name = fl_intern(FL_GLOBAL, whole);

	free(whole);
	free(plain);
	free(bare);
	return name;
}
