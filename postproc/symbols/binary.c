// SPDX-License-Identifier: GPL-2.0
#include "symbols/binary.h"

#include <dwarf.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/context.h"
#include "symbols/demangle.h"
#include "symbols/lines.h"
#include "symbols/symtab.h"

/* The sorted table in .eh_frame_hdr. */
struct unwind_index {
	const u8 *entries;
	u32 count;
	u64 base; /* the address that entries are relative to */
};

struct unwind_entry {
	s32 function;
	s32 description;
};

struct fl_binary {
	const char *path; /* interned, as is @symfs */
	const char *symfs;
	Elf *elf;
	char *memory; /* behind @elf, unless that is a file */
	FL_VEC(struct fl_segment) segments;
	struct unwind_index unwind;

	/* Each is read when first needed. */
	Elf *debug;
	struct fl_symtab symtab;
	struct fl_line_table *lines;
	bool debug_sought;
	bool symtab_read;
	bool lines_read;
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
	/* The version, then the encodings of the pointer, the count and the table: the usual ones.
	 */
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
		binary->unwind = (struct unwind_index){ cur.last, head.count, header->p_vaddr };
}

/* Takes over @elf and @memory. */
static enum fl_status create(Elf *elf, char *memory, const char *path, const char *symfs,
			     struct fl_binary **out, struct fl_error *err)
{
	struct fl_binary *binary;
	GElf_Phdr header;

	if (!elf) {
		free(memory);
		return fl_fail(err, FL_E_UNSUPPORTED, "%s: not an ELF file", path);
	}
	binary = fl_calloc(1, sizeof(*binary));
	binary->path = fl_intern(FL_GLOBAL, path);
	binary->symfs = symfs ? fl_intern(FL_GLOBAL, symfs) : NULL;
	binary->elf = elf;
	binary->memory = memory;
	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_GNU_EH_FRAME)
			find_unwind_index(binary, &header);
		else if (header.p_type == PT_LOAD)
			*fl_vec_push(&binary->segments) =
				(struct fl_segment){ header.p_offset, header.p_vaddr,
						     header.p_filesz, header.p_flags & PF_X };
	}
	*out = binary;
	return FL_OK;
}

enum fl_status fl_binary_open_fd(struct fl_context *context, int fd, const char *path,
				 const char *symfs, struct fl_binary **binary, struct fl_error *err)
{
	return create(fl_elf_begin(fd, ELF_C_READ_MMAP), NULL, path, symfs, binary, err);
}

enum fl_status fl_binary_open_memory(struct fl_context *context, const void *bytes, size_t size,
				     const char *path, const char *symfs, struct fl_binary **binary,
				     struct fl_error *err)
{
	char *copy = fl_calloc(size + 1, 1);

	if (size)
		memcpy(copy, bytes, size);
	return create(fl_elf_from_memory(copy, size), copy, path, symfs, binary, err);
}

enum fl_status fl_binary_open(struct fl_context *context, const char *path, const char *symfs,
			      struct fl_binary **binary, struct fl_error *err)
{
	char *where = fl_path_under(symfs, path);
	int fd = fl_open_regular(where);
	enum fl_status status;

	if (fd < 0) {
		status = fl_fail_errno(err, "%s", where);
	} else {
		status = fl_binary_open_fd(FL_GLOBAL, fd, path, symfs, binary, err);
		close(fd);
	}
	free(where);
	return status;
}

void fl_binary_close(struct fl_binary *binary)
{
	if (!binary)
		return;
	fl_line_table_destroy(binary->lines);
	fl_symtab_deinit(&binary->symtab);
	fl_vec_deinit(&binary->segments);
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

/* FL_UNKNOWN if @offset is not loaded. */
static u64 linked_address(const struct fl_binary *binary, u64 offset)
{
	fl_vec_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size)
			return segment->address + (offset - segment->offset);
	return FL_UNKNOWN;
}

static Elf *debug_file(struct fl_binary *binary)
{
	if (!binary->debug_sought)
		binary->debug = fl_elf_find_debug_file(binary->elf, binary->path, binary->symfs);
	binary->debug_sought = true;
	return binary->debug;
}

static void read_symtab(struct fl_binary *binary)
{
	struct fl_symtab *table = &binary->symtab;

	if (!fl_symtab_add_section(table, binary->elf, SHT_SYMTAB) &&
	    !(debug_file(binary) && fl_symtab_add_section(table, binary->debug, SHT_SYMTAB)))
		fl_symtab_add_section(table, binary->elf, SHT_DYNSYM);
	fl_symtab_sort(table);
	fl_symtab_add_plt(table, binary->elf);
	fl_symtab_sort(table);
	binary->symtab_read = true;
}

bool fl_binary_frame(struct fl_binary *binary, u64 offset, struct fl_frame *frame)
{
	u64 address = linked_address(binary, offset);
	struct fl_symbol *symbol;

	if (!binary->symtab_read)
		read_symtab(binary);
	symbol = fl_symtab_find(&binary->symtab, address);
	if (!symbol)
		return false;
	if (!symbol->function)
		symbol->function = fl_function_get(FL_GLOBAL, fl_demangle(FL_GLOBAL, symbol->name),
						   binary->path, 0);
	frame->function = symbol->function;
	frame->offset = address - symbol->address;
	return true;
}

bool fl_binary_locate(struct fl_binary *binary, u64 offset, struct fl_location *location)
{
	if (!fl_binary_frame(binary, offset, &location->frame))
		return false;
	if (!binary->lines_read) {
		binary->lines = fl_line_table_create(binary->elf);
		if (!binary->lines && debug_file(binary))
			binary->lines = fl_line_table_create(binary->debug);
		binary->lines_read = true;
	}
	location->source = NULL;
	location->line = 0;
	if (binary->lines)
		fl_line_table_find(binary->lines, linked_address(binary, offset), location);
	return true;
}

u64 fl_binary_function_start(const struct fl_binary *binary, u64 offset)
{
	const struct unwind_index *index = &binary->unwind;
	u64 address = linked_address(binary, offset);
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
