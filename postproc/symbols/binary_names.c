// SPDX-License-Identifier: GPL-2.0
/* Where a binary's names come from, and in which order. */
#include "symbols/binary_parts.h"
#include "symbols/demangle.h"
#include "symbols/mini_debug.h"

Elf *fl_binary_debug_file(struct fl_binary *binary)
{
	if (!binary->debug_sought) {
		binary->debug = fl_elf_find_debug_file(binary->elf, binary->path, binary->symfs);
		if (!binary->debug && binary->may_fetch)
			binary->debug = fl_elf_fetch_debug_file(binary->elf);
	}
	binary->debug_sought = true;
	return binary->debug;
}

static u64 address_of(const struct fl_symtab *table, const char *name)
{
	fl_vec_for_each(symbol, &table->symbols)
		if (!strcmp(symbol->name, name))
			return symbol->address;
	return 0;
}

/*
 * Linkers lay code out in the order of their command line, where the C library is last. Its start
 * code is the first part of it that they take. main() coming before that confirms the order.
 */
static void find_static_libc(struct fl_binary *binary)
{
	u64 main = address_of(&binary->symtab, "main");
	u64 start = address_of(&binary->symtab, "__libc_start_main");

	if (!binary->has_interpreter && main && main < start)
		binary->static_libc = start;
}

static void read_symtab(struct fl_binary *binary)
{
	struct fl_symtab *table = &binary->symtab;

	if (!fl_symtab_add_section(table, binary->elf, SHT_SYMTAB) &&
	    !(fl_binary_debug_file(binary) &&
	      fl_symtab_add_section(table, binary->debug, SHT_SYMTAB))) {
		fl_symtab_add_section(table, binary->elf, SHT_DYNSYM);
		binary->mini_debug = fl_mini_debug_open(binary->elf, &binary->mini_debug_bytes);
		if (binary->mini_debug)
			fl_symtab_add_section(table, binary->mini_debug, SHT_SYMTAB);
	}
	find_static_libc(binary);
	fl_symtab_sort(table);
	fl_symtab_add_plt(table, binary->elf);
	fl_symtab_sort(table);
	binary->symtab_read = true;
}

struct fl_symbol *fl_binary_symbol(struct fl_binary *binary, u64 address)
{
	if (!binary->symtab_read)
		read_symtab(binary);
	return fl_symtab_find(&binary->symtab, address);
}

struct fl_line_table *fl_binary_lines(struct fl_binary *binary)
{
	if (!binary->lines_read) {
		binary->lines = fl_line_table_create(binary->elf, binary->symfs, binary->may_fetch);
		if (!binary->lines && fl_binary_debug_file(binary))
			binary->lines = fl_line_table_create(binary->debug, binary->symfs,
							     binary->may_fetch);
	}
	binary->lines_read = true;
	return binary->lines;
}

bool fl_binary_frame(struct fl_binary *binary, u64 offset, struct fl_frame *frame)
{
	struct fl_context *context = binary->context;
	u64 address = fl_binary_address(binary, offset);
	struct fl_symbol *symbol = fl_binary_symbol(binary, address);
	struct fl_go_place go;

	if (symbol) {
		if (!symbol->function)
			symbol->function = fl_function_get(
				context, fl_demangle(context, symbol->name), binary->path, 0);
		frame->function = symbol->function;
		frame->offset = address - symbol->address;
	} else if (fl_go_table_place(&binary->go, address, &go)) {
		frame->function = fl_function_get(context, fl_intern(context, go.function),
						  binary->path, 0);
		frame->offset = address - go.start;
	} else {
		return false;
	}
	return true;
}

void fl_binary_describe(struct fl_binary *binary, u64 offset, struct fl_code_names *names)
{
	u64 address = fl_binary_address(binary, offset);
	const struct fl_symbol *symbol = fl_binary_symbol(binary, address);
	struct fl_frame_rule rule;
	struct fl_go_place go;

	names->count = 1;
	names->in_static_runtime = binary->static_libc && address >= binary->static_libc;
	if (symbol) {
		names->offset = address - symbol->address;
		names->places[0] = (struct fl_source_place){ symbol->name };
		if (fl_binary_lines(binary))
			fl_line_table_describe(binary->lines, address, names);
		if (names->count == 1 && !names->places[0].source &&
		    fl_go_table_place(&binary->go, address, &go))
			names->places[0] = (struct fl_source_place){ symbol->name, go.source,
								     go.line };
	} else if (fl_go_table_place(&binary->go, address, &go)) {
		names->offset = address - go.start;
		names->places[0] = (struct fl_source_place){ go.function, go.source, go.line };
	} else {
		names->count = 0;
		/* The index knows where functions start, but not where they end. */
		names->offset = fl_binary_eh_frame_rule(binary, address, &rule) ?
					offset - fl_binary_function_start(binary, offset) :
					0;
	}
}
