// SPDX-License-Identifier: GPL-2.0
/* Where a binary's frame rules come from, and in which order. */
#include "symbols/binary_parts.h"
#include "symbols/cfi.h"
#include "symbols/code_rules.h"

/* More than any C library's entry code takes, up to its last call. */
#define ENTRY_CODE_SIZE 128
#define SYSCALL_SIZE 2

bool fl_binary_eh_frame_rule(struct fl_binary *binary, u64 address, struct fl_frame_rule *rule)
{
	if (!binary->eh_frame_read)
		binary->eh_frame = dwarf_getcfi_elf(binary->elf);
	binary->eh_frame_read = true;
	return fl_cfi_rule(binary->eh_frame, address, fl_binary_is_32bit(binary), rule);
}

static bool has_debug_frame(Elf *elf)
{
	GElf_Shdr header;

	return elf && (fl_elf_section_data(elf, ".debug_frame", &header) ||
		       fl_elf_section_data(elf, ".zdebug_frame", &header));
}

/* Opening DWARF inflates all of it, which for the C library takes longer than most unwinding. */
static bool from_debug_frame(struct fl_binary *binary, u64 address, struct fl_frame_rule *rule)
{
	return (has_debug_frame(binary->elf) || has_debug_frame(fl_binary_debug_file(binary))) &&
	       fl_binary_lines(binary) &&
	       fl_cfi_rule(fl_line_table_frames(binary->lines), address, fl_binary_is_32bit(binary),
			   rule);
}

/* The loader's entry code has no table, nor has that of musl's programs. */
static bool is_entry_code(struct fl_binary *binary, u64 address)
{
	const struct fl_symbol *symbol;
	struct fl_frame_rule other;
	GElf_Ehdr file;

	if (!gelf_getehdr(binary->elf, &file) || !file.e_entry ||
	    address - file.e_entry >= ENTRY_CODE_SIZE)
		return false;
	/* Other functions can follow closely, which a table or a symbol then shows. */
	symbol = fl_binary_symbol(binary, address);
	if (symbol && symbol->sized && symbol->address > file.e_entry)
		return false;
	for (u64 before = file.e_entry; before < address; before++)
		if (fl_binary_eh_frame_rule(binary, before, &other))
			return false;
	return true;
}

/* FL_UNKNOWN unless it is where calls enter the function that holds @address. */
static u64 function_entry(struct fl_binary *binary, u64 address)
{
	static const char *const sections[] = { ".init", ".fini" };
	const struct fl_symbol *symbol;
	GElf_Shdr header;

	/* The linker makes one function of each of these, from pieces that have no table. */
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (fl_elf_section_data(binary->elf, sections[i], &header) &&
		    address - header.sh_addr < header.sh_size)
			return header.sh_addr;
	symbol = fl_binary_symbol(binary, address);
	/* A label may be jumped to, and so is the part of a function that the compiler moved away.
	 */
	return symbol && symbol->sized && !strstr(symbol->name, ".cold") ? symbol->address :
									   FL_UNKNOWN;
}

static bool find_rule(struct fl_binary *binary, const struct fl_code_spot *spot, u64 address,
		      struct fl_frame_rule *rule)
{
	u64 entry;

	if (fl_binary_eh_frame_rule(binary, address, rule) ||
	    fl_go_table_rule(&binary->go, address, rule) || fl_rule_from_crtbegin(spot, rule))
		return true;
	/* glibc's table for clone() stops short of its system call: it would mislead the child. */
	if (fl_follows_syscall(spot) &&
	    fl_binary_eh_frame_rule(binary, address - SYSCALL_SIZE - 1, rule))
		return true;
	if (from_debug_frame(binary, address, rule))
		return true;
	if (is_entry_code(binary, address)) {
		*rule = (struct fl_frame_rule){ .kind = FL_FRAME_OUTERMOST };
		return true;
	}
	entry = function_entry(binary, address);
	return entry != FL_UNKNOWN && fl_rule_from_prologue(spot, address - entry, rule);
}

static FL_NOINLINE struct fl_frame_rule *add_rule(struct fl_binary *binary, u64 offset)
{
	struct fl_code_spot spot = { .offset = offset,
				     .word_size = fl_binary_is_32bit(binary) ? 4 : 8 };
	struct fl_frame_rule rule = { .kind = FL_FRAME_UNKNOWN }, *kept;
	u64 address = fl_binary_address(binary, offset);

	spot.bytes = fl_binary_bytes(binary, &spot.size);
	if (offset < spot.size && address != FL_UNKNOWN) {
		if (!find_rule(binary, &spot, address, &rule))
			rule = (struct fl_frame_rule){ .kind = FL_FRAME_UNKNOWN };
		rule.resumable |= rule.kind == FL_FRAME_SIGNAL || fl_ends_call(&spot);
	}
	kept = fl_arena_copy(&binary->rule_storage, &rule,
			     offsetof(struct fl_frame_rule, saved) +
				     rule.saved_count * sizeof(*rule.saved));
	fl_map_put(&binary->rules, offset, 0, kept);
	return kept;
}

const struct fl_frame_rule *fl_binary_frame_rule(struct fl_binary *binary, u64 offset)
{
	return fl_map_get(&binary->rules, offset, 0) ?: add_rule(binary, offset);
}
