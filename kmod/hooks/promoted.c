// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>

#include "promoted.h"

/* Each way from handle_mm_fault(), near which the memory manager and the VFS are linked. */
#define MAX_SYMBOLS 20000

struct symbol {
	unsigned long start;
	unsigned long size; /* 0 if there is no symbol */
};

/* Find the symbol at @address, and tell whether it is the one that is sought. */
static bool is_at(struct symbol *symbol, unsigned long address, const char *name)
{
	char text[KSYM_SYMBOL_LEN];
	unsigned long offset;
	const char *plus;

	sprint_symbol(text, address);
	plus = strchr(text, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &symbol->size) != 2) {
		symbol->size = 0;
		return false;
	}
	symbol->start = address - offset;
	return str_has_prefix(text, name) && str_has_prefix(text + strlen(name), ".llvm.");
}

/* A module cannot list the kernel's symbols, but it can step from each to the next. */
unsigned long fl_find_promoted(const char *name)
{
	struct symbol below, above;
	int i;

	is_at(&below, (unsigned long)handle_mm_fault, name);
	above = below;
	for (i = 0; i < MAX_SYMBOLS; i++) {
		if (below.size && is_at(&below, below.start - 1, name))
			return below.start;
		if (above.size && is_at(&above, above.start + above.size, name))
			return above.start;
		cond_resched();
	}
	return 0;
}
