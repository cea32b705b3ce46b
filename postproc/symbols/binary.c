// SPDX-License-Identifier: GPL-2.0
/* Opening a binary, and what its headers say. */
#include <dwarf.h>

#include "symbols/binary_parts.h"

struct unwind_entry {
	s32 function;
	s32 description;
};

u8 fl_read_build_id(int fd, u8 build_id[FL_MAX_BUILD_ID])
{
	Elf *elf = fl_elf_begin(fd, ELF_C_READ);
	u8 size = elf ? fl_elf_build_id(elf, build_id) : 0;

	elf_end(elf);
	return size;
}

static void find_unwind_index(struct fl_binary *binary, const GElf_Phdr *header)
{
	/* The version, and the usual encodings of the pointer, the count and the table. */
	static const u8 usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				    DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	size_t size = 0;
	const u8 *bytes = fl_binary_bytes(binary, &size);
	struct fl_cursor cur = fl_cursor_over(bytes, size, binary->path, 0);
	struct {
		u8 encodings[sizeof(usual)];
		s32 frames;
		u32 count;
	} head;

	if (fl_cursor_take(&cur, header->p_offset) && fl_cursor_read(&cur, &head) &&
	    !memcmp(head.encodings, usual, sizeof(usual)) &&
	    fl_cursor_take(&cur, (u64)head.count * sizeof(struct unwind_entry)))
		binary->unwind = (struct fl_unwind_index){ cur.last, head.count, header->p_vaddr };
}

/* Takes over @elf and @memory. */
static enum fl_status create(struct fl_context *context, Elf *elf, char *memory, const char *path,
			     const char *symfs, struct fl_binary **out, struct fl_error *err)
{
	struct fl_binary *binary;
	GElf_Phdr header;

	if (!elf) {
		free(memory);
		return fl_fail(err, FL_E_UNSUPPORTED, "%s: not an ELF file", path);
	}
	binary = fl_calloc(1, sizeof(*binary));
	binary->context = context;
	binary->path = fl_intern(context, path);
	binary->symfs = symfs ? fl_intern(context, symfs) : NULL;
	binary->elf = elf;
	binary->memory = memory;
	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_GNU_EH_FRAME)
			find_unwind_index(binary, &header);
		else if (header.p_type == PT_INTERP)
			binary->has_interpreter = true;
		else if (header.p_type == PT_LOAD)
			*fl_vec_push(&binary->segments) =
				(struct fl_segment){ header.p_offset, header.p_vaddr,
						     header.p_filesz, header.p_flags & PF_X };
	}
	fl_go_table_find(&binary->go, elf);
	*out = binary;
	return FL_OK;
}

enum fl_status fl_binary_open_fd(struct fl_context *context, int fd, const char *path,
				 const char *symfs, struct fl_binary **binary, struct fl_error *err)
{
	return create(context, fl_elf_begin(fd, ELF_C_READ_MMAP), NULL, path, symfs, binary, err);
}

enum fl_status fl_binary_open_memory(struct fl_context *context, const void *bytes, size_t size,
				     const char *path, const char *symfs, struct fl_binary **binary,
				     struct fl_error *err)
{
	char *copy = fl_calloc(size + 1, 1);

	if (size)
		memcpy(copy, bytes, size);
	return create(context, fl_elf_from_memory(copy, size), copy, path, symfs, binary, err);
}

void fl_binary_allow_fetching(struct fl_binary *binary)
{
	binary->may_fetch = true;
}

void fl_binary_close(struct fl_binary *binary)
{
	if (!binary)
		return;
	fl_map_deinit(&binary->rules);
	fl_arena_deinit(&binary->rule_storage);
	dwarf_cfi_end(binary->eh_frame);
	fl_line_table_destroy(binary->lines);
	fl_symtab_deinit(&binary->symtab);
	fl_vec_deinit(&binary->segments);
	elf_end(binary->mini_debug);
	fl_buf_deinit(&binary->mini_debug_bytes);
	elf_end(binary->debug);
	elf_end(binary->elf);
	free(binary->memory);
	free(binary);
}

u8 fl_binary_build_id(const struct fl_binary *binary, u8 build_id[FL_MAX_BUILD_ID])
{
	return fl_elf_build_id(binary->elf, build_id);
}

bool fl_binary_is_32bit(const struct fl_binary *binary)
{
	return gelf_getclass(binary->elf) == ELFCLASS32;
}

const u8 *fl_binary_bytes(const struct fl_binary *binary, size_t *size)
{
	return (const u8 *)elf_rawfile(binary->elf, size);
}

const struct fl_segment *fl_binary_segments(const struct fl_binary *binary, size_t *count)
{
	*count = binary->segments.count;
	return binary->segments.items;
}

u64 fl_binary_address(const struct fl_binary *binary, u64 offset)
{
	fl_vec_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size)
			return segment->address + (offset - segment->offset);
	return FL_UNKNOWN;
}

u64 fl_binary_function_start(const struct fl_binary *binary, u64 offset)
{
	const struct fl_unwind_index *index = &binary->unwind;
	u64 address = fl_binary_address(binary, offset);
	size_t low = 0, high = index->count;
	u64 distance = 0;

	while (low < high) {
		size_t middle = (low + high) / 2;
		struct unwind_entry entry;

		memcpy(&entry, index->entries + middle * sizeof(entry), sizeof(entry));
		if (index->base + entry.function <= address) {
			distance = address - (index->base + entry.function);
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return distance <= offset ? offset - distance : offset;
}
