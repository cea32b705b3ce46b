// SPDX-License-Identifier: GPL-2.0
#include "symbols/symtab.h"

static void add_symbol(struct fl_symtab *table, Elf *elf, const GElf_Sym *symbol,
		       const GElf_Shdr *table_header)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	const char *name;
	GElf_Shdr home;

	/* Functions written in assembly often have no type. */
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return;
	if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &home) ||
	    !(home.sh_flags & SHF_EXECINSTR) || symbol->st_value - home.sh_addr >= home.sh_size)
		return;
	name = elf_strptr(elf, table_header->sh_link, symbol->st_name);
	/* .dynsym lacks the neighbour that would end a symbol of unknown size. */
	if (!name || !*name || (!symbol->st_size && table_header->sh_type == SHT_DYNSYM))
		return;
	*fl_vec_push(&table->symbols) = (struct fl_symbol){
		.address = symbol->st_value,
		.end = symbol->st_size ? symbol->st_value + symbol->st_size :
					 home.sh_addr + home.sh_size,
		.name = name,
		.binding = GELF_ST_BIND(symbol->st_info),
		.sized = symbol->st_size,
	};
}

bool fl_symtab_add_section(struct fl_symtab *table, Elf *elf, GElf_Word type)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = fl_elf_next_section(elf, section, &header));) {
		Elf_Data *data;
		GElf_Sym symbol;

		if (header.sh_type != type)
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; gelf_getsym(data, i, &symbol); i++)
			add_symbol(table, elf, &symbol, &header);
		return true;
	}
	return false;
}

/* Among aliases the public name comes first: "read", not "__GI___libc_read". */
static u64 obscurity(const struct fl_symbol *symbol)
{
	return (u64)!symbol->sized << 63 | (u64)(symbol->binding == STB_LOCAL) << 62 |
	       (u64)strspn(symbol->name, "_") << 32 | strcspn(symbol->name, "@");
}

static int compare_symbols(const void *left, const void *right)
{
	const struct fl_symbol *a = left, *b = right;

	if (a->address != b->address)
		return FL_COMPARE(a->address, b->address);
	return FL_COMPARE(obscurity(a), obscurity(b)) ?: strcmp(a->name, b->name);
}

void fl_symtab_sort(struct fl_symtab *table)
{
	struct fl_symbol *kept = NULL, *outer = NULL;

	fl_vec_sort(&table->symbols, compare_symbols);
	fl_vec_for_each(symbol, &table->symbols) {
		bool inside = outer && symbol->address < outer->end;

		/* A label inside a function would split it in two. */
		if ((kept && kept->address == symbol->address) || (inside && !symbol->sized))
			continue;
		kept = kept ? kept + 1 : table->symbols.items;
		*kept = *symbol;
		kept->outer = inside ? outer : NULL;
		if (kept->sized && (!outer || kept->end > outer->end))
			outer = kept;
	}
	table->symbols.count = kept ? kept + 1 - table->symbols.items : 0;
}

struct fl_symbol *fl_symtab_find(const struct fl_symtab *table, u64 address)
{
	size_t low = 0, high = table->symbols.count;
	struct fl_symbol *symbol;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->symbols.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	symbol = low ? &table->symbols.items[low - 1] : NULL;
	while (symbol && address >= symbol->end)
		symbol = symbol->outer;
	return symbol;
}

void fl_symtab_deinit(struct fl_symtab *table)
{
	fl_vec_deinit(&table->symbols);
	fl_arena_deinit(&table->names);
}
