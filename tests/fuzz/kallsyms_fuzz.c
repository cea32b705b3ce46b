// SPDX-License-Identifier: GPL-2.0
/* The text of /proc/kallsyms, and the part of it that a dump keeps. */
#include "fuzz.h"

#include "symbols/kallsyms.h"

static void check_kept_part(struct fl_context *context, struct fl_kallsyms *table, u64 address)
{
	const struct fl_kernel_symbol *before = fl_kallsyms_find(table, address), *after;
	struct fl_kallsyms *kept = NULL;
	struct fl_buf text = {};
	struct fl_error err;

	if (before) {
		fl_kallsyms_write(&text, before);
		require(!fl_kallsyms_parse(context, text.data, text.size, "kept", &kept, &err));
		after = fl_kallsyms_find(kept, address);
		require(after && after->address == before->address);
		require(!strcmp(after->name, before->name));
	}
	fl_kallsyms_destroy(kept);
	fl_buf_deinit(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fl_kernel_symbol *symbol, *found;
	struct fl_context context = {};
	struct fl_kallsyms *table;
	struct fl_error err;
	size_t count = 0;

	if (fl_kallsyms_parse(&context, data, size, "input", &table, &err)) {
		fl_context_deinit(&context);
		return 0;
	}
	for (; (symbol = fl_kallsyms_at(table, count)); count++) {
		require(!count || fl_kallsyms_at(table, count - 1)->address <= symbol->address);
		found = fl_kallsyms_find(table, symbol->address + 1);
		require(!found || symbol->address + 1 - found->address < found->size);
		require(fl_kallsyms_frame(table, symbol->address).function);
	}
	require(count);
	symbol = fl_kallsyms_at(table, size % count);
	require(fl_kallsyms_find_name(table, symbol->name));
	check_kept_part(&context, table, symbol->address);
	fl_kallsyms_destroy(table);
	fl_context_deinit(&context);
	return 0;
}
