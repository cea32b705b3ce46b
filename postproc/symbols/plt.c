// SPDX-License-Identifier: GPL-2.0
/*
 * Linkage stubs have no symbols. Each jumps through a slot in the global offset table, and that
 * slot's relocation names the function. Reading the jump works for every layout that linkers use.
 */
#include "base/cursor.h"
#include "base/map.h"
#include "symbols/symtab.h"

#define STUB_ALIGNMENT 8
#define STUB_SIZE 16

struct linkage {
	struct fl_symtab *table;
	Elf *elf;
	bool i386;
	u64 got_base; /* what %ebx holds in position-independent i386 code */
	struct fl_map names; /* by the slot's address */
};

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *out)
{
	GElf_Rel plain;

	if (data && data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, out);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*out = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static void name_slots(struct linkage *linkage, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *symbol_section = elf_getscn(linkage->elf, header->sh_link);
	Elf_Data *symbols = elf_getdata(symbol_section, NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr symbol_header = {};
	GElf_Rela relocation;

	gelf_getshdr(symbol_section, &symbol_header);
	for (int i = 0; read_relocation(data, i, &relocation); i++) {
		u32 type = GELF_R_TYPE(relocation.r_info);
		const struct fl_symbol *resolver;
		const char *name = NULL;
		GElf_Sym symbol;

		/* The first two types have the same numbers on i386. */
		if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
		    gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol)) {
			name = elf_strptr(linkage->elf, symbol_header.sh_link, symbol.st_name);
		} else if (type == R_X86_64_IRELATIVE && !linkage->i386) {
			resolver = fl_symtab_find(linkage->table, relocation.r_addend);
			name = resolver ? resolver->name : NULL;
		}
		if (name && *name)
			fl_map_put(&linkage->names, relocation.r_offset, 0, (void *)name);
	}
}

static bool skip_bytes(struct fl_cursor *code, const char *bytes)
{
	size_t size = strlen(bytes);

	return fl_cursor_left(code) >= size && !memcmp(code->next, bytes, size) &&
	       fl_cursor_take(code, size);
}

/* The slot that the stub at @code jumps through, or 0. @code's offsets are addresses. */
static u64 decode_stub(const struct linkage *linkage, struct fl_cursor code)
{
	s32 operand;

	skip_bytes(&code, linkage->i386 ? "\xf3\x0f\x1e\xfb" : "\xf3\x0f\x1e\xfa"); /* endbr */
	skip_bytes(&code, "\xf2"); /* bnd */
	if (skip_bytes(&code, "\xff\x25") && fl_cursor_read(&code, &operand))
		return linkage->i386 ? (u32)operand : fl_cursor_offset(&code) + operand;
	if (linkage->i386 && skip_bytes(&code, "\xff\xa3") && fl_cursor_read(&code, &operand))
		return linkage->got_base + operand;
	return 0;
}

static void add_stub(struct fl_symtab *table, u64 address, u64 end, const char *target)
{
	char *name = fl_asprintf("%.*s@plt", (int)strcspn(target, "@"), target);

	*fl_vec_push(&table->symbols) = (struct fl_symbol){
		.address = address,
		.end = FL_MIN(address + STUB_SIZE, end),
		.name = fl_arena_copy(&table->names, name, strlen(name)),
		.sized = true,
	};
	free(name);
}

static void add_stubs(struct linkage *linkage, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	struct fl_cursor code;

	if (!data || !data->d_buf)
		return;
	code = fl_cursor_over(data->d_buf, data->d_size, NULL, header->sh_addr);
	do {
		const char *name = fl_map_get(&linkage->names, decode_stub(linkage, code), 0);

		if (name)
			add_stub(linkage->table, fl_cursor_offset(&code),
				 header->sh_addr + header->sh_size, name);
	} while (fl_cursor_take(&code, STUB_ALIGNMENT));
}

void fl_symtab_add_plt(struct fl_symtab *table, Elf *elf)
{
	struct linkage linkage = { table, elf };
	Elf_Scn *section = NULL;
	GElf_Ehdr file;
	GElf_Shdr header;

	if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_386))
		return;
	linkage.i386 = file.e_machine == EM_386;
	while ((section = fl_elf_next_section(elf, section, &header))) {
		const char *name = fl_elf_section_name(elf, &header);

		if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL)
			name_slots(&linkage, section, &header);
		else if (!strcmp(name, ".got.plt") || (!strcmp(name, ".got") && !linkage.got_base))
			linkage.got_base = header.sh_addr;
	}
	while ((section = fl_elf_next_section(elf, section, &header))) {
		const char *name = fl_elf_section_name(elf, &header);

		if (!strncmp(name, ".plt", strlen(".plt")) || !strcmp(name, ".iplt"))
			add_stubs(&linkage, section, &header);
	}
	fl_map_deinit(&linkage.names);
}
