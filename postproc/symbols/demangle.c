// SPDX-License-Identifier: GPL-2.0
#include "symbols/demangle.h"

#include <ctype.h>
#include <setjmp.h>

#include "base/buf.h"

/* libiberty has a macro of this name too. */
#undef ARRAY_SIZE
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* as on Red Hat's systems */
#endif

/* Back references let a short symbol stand for a name of any length. */
#define MAX_NAME_SIZE (64 << 10)

struct name {
	struct fl_buf text;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t size, void *opaque)
{
	struct name *name = opaque;

	if (name->text.size + size > MAX_NAME_SIZE)
		longjmp(name->too_long, 1);
	fl_buf_add(&name->text, piece, size);
}

/* Rust's older symbols are also well-formed C++ ones, so Rust is tried first. */
static bool demangle_into(struct name *name, const char *symbol, int options)
{
	if (setjmp(name->too_long))
		return false;
	if (rust_demangle_callback(symbol, options, add_piece, name))
		return true;
	name->text.size = 0;
	return cplus_demangle_v3_callback(symbol, options, add_piece, name);
}

/* Of @symbol, the first @length bytes are its name. */
static const char *demangle(struct fl_context *context, const char *symbol, size_t length,
			    int options)
{
	const char *at = strchr(symbol, '@'), *result;
	char *mangled = fl_asprintf("%.*s", (int)length, symbol);
	struct name name = {};

	if (!demangle_into(&name, mangled, options)) {
		name.text.size = 0;
		fl_buf_add_string(&name.text, mangled);
	}
	/* Any other suffix is a symbol version. */
	if (at && at != symbol && !strcmp(at, "@plt"))
		fl_buf_add_string(&name.text, at);
	result = fl_intern(context, fl_buf_string(&name.text));
	fl_buf_deinit(&name.text);
	free(mangled);
	return result;
}

/* Go's names have dots too, so a suffix counts only before a number or at the end. */
static size_t length_before(const char *symbol, size_t length, const char *suffix)
{
	const char *found = strstr(symbol, suffix);
	const char *rest = found ? found + strlen(suffix) : NULL;

	if (!found || found == symbol || (*rest && (*rest != '.' || !isdigit((u8)rest[1]))))
		return length;
	return FL_MIN(length, (size_t)(found - symbol));
}

/* ThinLTO's suffix is a hash, with which one function would have a new name in every build. */
static size_t name_length(const char *symbol)
{
	return length_before(symbol, strcspn(symbol, "@") ?: strlen(symbol), ".llvm");
}

const char *fl_demangle(struct fl_context *context, const char *symbol)
{
	return demangle(context, symbol, name_length(symbol), DMGL_PARAMS | DMGL_ANSI);
}

const char *fl_demangle_bare(struct fl_context *context, const char *symbol)
{
	static const char *const suffixes[] = { ".cold",       ".part",	    ".isra", ".constprop",
						".localalias", ".lto_priv", ".abi0", NULL };
	size_t length = name_length(symbol);

	for (const char *const *suffix = suffixes; *suffix; suffix++)
		length = length_before(symbol, length, *suffix);
	return demangle(context, symbol, length, DMGL_ANSI);
}
