// SPDX-License-Identifier: GPL-2.0
#include "input/text/frames.h"

#include "base/buf.h"
#include "symbols/demangle.h"
#include "symbols/kallsyms.h"

/* A Rust symbol in the older mangling ends in "::h" and 16 hex digits. */
#define RUST_HASH_SIZE 19

struct fl_text_module {
	struct fl_slice dso; /* interned */
	const char *name; /* NULL if perf did not know it */
	u32 flags;
};

static void classify(struct fl_context *context, struct fl_text_module *module)
{
	struct fl_slice dso = module->dso;
	const char *slash = fl_slice_find_last(dso, '/');
	struct fl_slice file = { slash ? slash + 1 : dso.start, dso.end };

	module->name = dso.start;
	if (!fl_slice_size(dso) || fl_slice_is(dso, "[unknown]")) {
		module->name = NULL;
	} else if (fl_slice_starts(dso, "[kernel.") || fl_slice_starts(file, "vmlinux")) {
		module->name = fl_intern(context, "kernel");
		module->flags = FL_FUNCTION_KERNEL;
	} else if (fl_slice_ends(file, ".ko") || fl_slice_search(file, ".ko.")) {
		module->flags = FL_FUNCTION_KERNEL;
	} else if ((fl_slice_starts(file, "perf-") && fl_slice_ends(file, ".map")) ||
		   fl_slice_starts(file, "jitted-")) {
		module->flags = FL_FUNCTION_JIT;
	}
}

static const struct fl_text_module *find_module(struct fl_frame_namer *namer, struct fl_slice dso)
{
	static const char purpose;
	struct fl_text_module *module;
	const char *name;

	for (size_t i = 0; i < ARRAY_SIZE(namer->recent); i++) {
		if (namer->recent[i] && fl_slice_equal(namer->recent[i]->dso, dso))
			return namer->recent[i];
	}
	name = fl_slice_intern(namer->context, fl_slice_size(dso) ? dso : fl_slice_of(""));
	module = fl_cached(namer->context, &purpose, (uintptr_t)name, sizeof(*module));
	if (!module->dso.start) {
		module->dso = fl_slice_of(name);
		classify(namer->context, module);
	}
	namer->recent[1] = namer->recent[0];
	namer->recent[0] = module;
	return module;
}

static bool has_rust_hash(struct fl_slice symbol)
{
	u64 hash;

	if (fl_slice_size(symbol) <= RUST_HASH_SIZE)
		return false;
	symbol.start = symbol.end - RUST_HASH_SIZE;
	return fl_take_literal(&symbol, "::h") && fl_take_hex(&symbol, &hash) &&
	       !fl_slice_size(symbol);
}

/*
 * A C++ demangler only splits such a name at its "::", and leaves its escapes and its hash. Put it
 * together again, for one that knows Rust. @name is interned.
 */
static const char *rust_name(struct fl_context *context, const char *name)
{
	static const char purpose;
	const char **known = fl_cached(context, &purpose, (uintptr_t)name, sizeof(*known));
	struct fl_buf mangled = {};

	if (*known)
		return *known;
	fl_buf_add_string(&mangled, "_ZN");
	for (struct fl_slice rest = fl_slice_of(name); fl_slice_size(rest);) {
		int size = (int)((fl_slice_search(rest, "::") ?: rest.end) - rest.start);

		fl_buf_printf(&mangled, "%d%.*s", size, size, rest.start);
		rest.start += size;
		fl_take_literal(&rest, "::");
	}
	fl_buf_add_byte(&mangled, 'E');
	*known = fl_demangle(context, fl_buf_string(&mangled));
	if (!strncmp(*known, "_ZN", strlen("_ZN")))
		*known = name;
	fl_buf_deinit(&mangled);
	return *known;
}

struct fl_frame fl_name_frame(struct fl_frame_namer *namer, const struct fl_printed_frame *printed)
{
	const struct fl_text_module *module = find_module(namer, printed->dso);
	bool kernel_address = (s64)printed->address < 0 && printed->address != FL_UNKNOWN;
	const char *module_name = module->name, *name;
	struct fl_slice symbol = printed->symbol;
	u64 offset = printed->offset;
	u32 flags = module->flags;

	/* The vsyscall page is the only user code at a kernel address. */
	if (!flags && module_name && kernel_address && !fl_slice_is(module->dso, "[vsyscall]"))
		flags = FL_FUNCTION_KERNEL;
	if (!fl_slice_size(symbol) || fl_slice_is(symbol, "[unknown]")) {
		if (kernel_address && fl_kallsyms_find(namer->kallsyms, printed->address))
			return fl_kallsyms_frame(namer->kallsyms, printed->address);
		/* The file is then all that names the frame, so it stays as perf spelled it. */
		module_name = module_name ? module->dso.start : NULL;
		symbol = fl_slice_of("[unknown]");
		offset = FL_UNKNOWN;
		flags |= FL_FUNCTION_UNKNOWN;
	}
	name = fl_slice_intern(namer->context, symbol);
	if (unlikely(has_rust_hash(symbol)) && !namer->escaped_rust)
		name = rust_name(namer->context, name);
	return (struct fl_frame){ fl_function_get(namer->context, name, module_name, flags),
				  printed->address, offset };
}

enum fl_status fl_frame_namer_configure(struct fl_frame_namer *namer,
					const struct fl_read_options *options, struct fl_error *err)
{
	enum fl_status status;

	namer->escaped_rust = options->escaped_rust;
	if (!options->kallsyms)
		return FL_OK;
	status = fl_kallsyms_load(namer->context, options->kallsyms, &namer->kallsyms, err);
	/* With its addresses hidden it names nothing, but the text's own names are still good. */
	if (status != FL_E_UNSUPPORTED)
		return status;
	fl_warn(namer->context, "%s", err->text);
	return FL_OK;
}

void fl_frame_namer_deinit(struct fl_frame_namer *namer)
{
	fl_kallsyms_destroy(namer->kallsyms);
}
