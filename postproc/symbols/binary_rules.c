// SPDX-License-Identifier: GPL-2.0
/* Where a binary's frame rules come from, and in which order. */
#include "symbols/binary_parts.h"
#include "symbols/cfi.h"

/* More than any C library's entry code takes, up to its last call. */
#define ENTRY_CODE_SIZE 128
#define MAX_PROLOGUE_SEARCH 4096
#define LONGEST_CALL 7

#define OPCODE_CALL 0xe8
#define OPCODE_INDIRECT 0xff
#define OPCODE_RETURN 0xc3
#define SYSCALL "\x0f\x05"
#define SYSCALL_SIZE 2
#define ENDBR_SIZE 4

/* One instruction of a binary. */
struct spot {
	struct fl_binary *binary;
	const u8 *bytes; /* of the whole file */
	u64 offset; /* inside @bytes */
	u64 address;
	s32 word_size;
};

/* The length of an "ff /2" instruction, from the bytes that follow its opcode; 0 for another. */
static size_t indirect_call_size(u8 modrm, u8 sib)
{
	u8 mode = modrm >> 6, operand = modrm & 7;
	bool has_sib = mode != 3 && operand == 4;
	bool absolute = !mode && (has_sib ? sib & 7 : operand) == 5;

	if ((modrm >> 3 & 7) != 2)
		return 0;
	return 2 + has_sib + (mode == 1) + 4 * (mode == 2 || absolute);
}

static bool ends_call(const struct spot *spot)
{
	for (size_t size = 2; size <= LONGEST_CALL && size <= spot->offset + 1; size++) {
		const u8 *code = spot->bytes + spot->offset + 1 - size;

		if ((size == 5 && code[0] == OPCODE_CALL) ||
		    (code[0] == OPCODE_INDIRECT &&
		     indirect_call_size(code[1], size > 2 ? code[2] : 0) == size))
			return true;
	}
	return false;
}

static bool from_eh_frame(const struct spot *spot, u64 address, struct fl_frame_rule *rule)
{
	struct fl_binary *binary = spot->binary;

	if (!binary->eh_frame_read)
		binary->eh_frame = dwarf_getcfi_elf(binary->elf);
	binary->eh_frame_read = true;
	return fl_cfi_rule(binary->eh_frame, address, spot->word_size == 4, rule);
}

/* glibc's table for clone() stops short of its system call, after which it would mislead a child.
 */
static bool from_before_syscall(const struct spot *spot, struct fl_frame_rule *rule)
{
	return spot->offset > SYSCALL_SIZE &&
	       !memcmp(spot->bytes + spot->offset - SYSCALL_SIZE, SYSCALL, SYSCALL_SIZE) &&
	       from_eh_frame(spot, spot->address - SYSCALL_SIZE - 1, rule);
}

static bool from_debug_frame(const struct spot *spot, struct fl_frame_rule *rule)
{
	struct fl_line_table *lines = fl_binary_lines(spot->binary);

	return lines &&
	       fl_cfi_rule(fl_line_table_frames(lines), spot->address, spot->word_size == 4, rule);
}

/* The loader's entry code has no table, nor has that of musl's programs. */
static bool is_entry_code(const struct spot *spot)
{
	struct fl_frame_rule other;
	GElf_Ehdr file;

	if (!gelf_getehdr(spot->binary->elf, &file) || !file.e_entry ||
	    spot->address - file.e_entry >= ENTRY_CODE_SIZE)
		return false;
	for (u64 address = file.e_entry; address < spot->address; address++)
		if (from_eh_frame(spot, address, &other))
			return false;
	return true;
}

/* The linker puts .init and .fini together from pieces, which have no table and no size. */
static u64 start_of_init_or_fini(const struct spot *spot)
{
	static const char *const names[] = { ".init", ".fini" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (fl_elf_section_data(spot->binary->elf, names[i], &header) &&
		    spot->address - header.sh_addr < header.sh_size)
			return header.sh_addr;
	return FL_UNKNOWN;
}

/* "push %rbp; mov %rsp, %rbp", in both of its encodings. */
static bool sets_frame_pointer(const u8 *code, size_t size, s32 word_size)
{
	if (word_size == 4)
		return memmem(code, size, "\x55\x89\xe5", 3) ||
		       memmem(code, size, "\x55\x8b\xec", 3);
	return memmem(code, size, "\x55\x48\x89\xe5", 4) ||
	       memmem(code, size, "\x55\x48\x8b\xec", 4);
}

/*
 * With no table, only what the instructions show is used: that the function has not yet touched
 * the stack, is about to return, or has set up a frame pointer. A frame pointer that it had
 * only inherited would skip its caller.
 */
static bool from_instructions(const struct spot *spot, struct fl_frame_rule *rule)
{
	const struct fl_symbol *symbol = fl_binary_symbol(spot->binary, spot->address);
	u64 start = symbol ? symbol->address : start_of_init_or_fini(spot);
	u64 within = spot->address - start;
	const u8 *code;

	/* The part of a function that the compiler moved away is entered by a jump. */
	if (start == FL_UNKNOWN || within > spot->offset ||
	    (symbol && strstr(symbol->name, ".cold")))
		return false;
	code = spot->bytes + spot->offset - within;
	if (!within || (within == ENDBR_SIZE && !memcmp(code, "\xf3\x0f\x1e", ENDBR_SIZE - 1)) ||
	    (code[within] == OPCODE_RETURN && !ends_call(spot))) {
		fl_rule_from_depth(rule, FL_REG_SP, 0, spot->word_size);
		rule->preserves = true;
		return true;
	}
	fl_rule_from_frame_pointer(rule, spot->word_size);
	return sets_frame_pointer(code, FL_MIN(within, MAX_PROLOGUE_SEARCH), spot->word_size);
}

static void find_rule(const struct spot *spot, struct fl_frame_rule *rule)
{
	if (from_eh_frame(spot, spot->address, rule) ||
	    fl_go_table_rule(&spot->binary->go, spot->address, rule) ||
	    from_before_syscall(spot, rule))
		return;
	if (is_entry_code(spot))
		*rule = (struct fl_frame_rule){ .kind = FL_FRAME_OUTERMOST };
	else if (!from_debug_frame(spot, rule) && !from_instructions(spot, rule))
		*rule = (struct fl_frame_rule){ .kind = FL_FRAME_UNKNOWN };
}

static FL_NOINLINE struct fl_frame_rule *add_rule(struct fl_binary *binary, u64 offset)
{
	struct fl_frame_rule rule = { .kind = FL_FRAME_UNKNOWN }, *kept;
	size_t size = 0;
	const struct spot spot = { binary, fl_binary_bytes(binary, &size), offset,
				   fl_binary_address(binary, offset),
				   fl_binary_is_32bit(binary) ? 4 : 8 };

	if (offset < size && spot.address != FL_UNKNOWN) {
		find_rule(&spot, &rule);
		rule.resumable |= rule.kind == FL_FRAME_SIGNAL || ends_call(&spot);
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
