/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's functions, by the addresses at which they were linked. */
#ifndef FL_SYMBOLS_SYMTAB_H
#define FL_SYMBOLS_SYMTAB_H

#include "base/arena.h"
#include "symbols/elf_file.h"

struct fl_symbol {
	u64 address;
	u64 end;
	const char *name; /* mangled; it belongs to the ELF file or to the table */
	const struct fl_function *function; /* for the table's owner to fill in */
	struct fl_symbol *outer; /* a larger function that this one lies inside, or NULL */
	u8 binding;
	bool sized; /* else @end is only as far as it could reach */
};

/* All zeros is empty. Add to it, sort it, and then search it. */
struct fl_symtab {
	FL_VEC(struct fl_symbol) symbols;
	struct fl_arena names;
};

/* Add the code in @elf's SHT_SYMTAB or SHT_DYNSYM. False if it has no such section. */
bool fl_symtab_add_section(struct fl_symtab *table, Elf *elf, GElf_Word type);
/* Add "NAME@plt" for each of @elf's x86 linkage stubs. Needs a sorted table, and unsorts it. */
void fl_symtab_add_plt(struct fl_symtab *table, Elf *elf);
/* Of several names for one address, only the most readable is kept. */
void fl_symtab_sort(struct fl_symtab *table);
struct fl_symbol *fl_symtab_find(const struct fl_symtab *table, u64 address);
void fl_symtab_deinit(struct fl_symtab *table);

#endif
