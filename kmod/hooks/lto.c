// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <asm/ibt.h>

#include "lto.h"

/* Each way from handle_mm_fault(), near which the memory manager and the VFS are linked. */
#define MAX_SYMBOLS 20000

struct symbol {
	unsigned long start;
	unsigned long size; /* 0 if there is no symbol */
};

/* @text gets its name, and more. */
static bool symbol_at(struct symbol *symbol, unsigned long address, char text[KSYM_SYMBOL_LEN])
{
	unsigned long offset;
	const char *plus;

	sprint_symbol(text, address);
	plus = strchr(text, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &symbol->size) != 2) {
		symbol->size = 0;
		return false;
	}
	symbol->start = address - offset;
	return true;
}

/* Find the symbol at @address, and tell whether it is the one that is sought. */
static bool is_at(struct symbol *symbol, unsigned long address, const char *name)
{
	char text[KSYM_SYMBOL_LEN];

	return symbol_at(symbol, address, text) && str_has_prefix(text, name) &&
	       str_has_prefix(text + strlen(name), ".llvm.");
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

/* Through a kprobe that is never enabled. 0 if there is no such function. */
static unsigned long find_function(const char *name)
{
	struct kprobe kprobe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };

	if (register_kprobe(&kprobe))
		return 0;
	unregister_kprobe(&kprobe);
	return (unsigned long)kprobe.addr;
}

/* NULL if @name is no system call's entry, or if those are reached through a table. */
static const struct symbol *dispatcher_of(const char *name)
{
	static struct dispatcher {
		const char *prefix;
		const char *name;
		struct symbol symbol; /* kept, since each search waits for a grace period */
	} dispatchers[] = {
		{ "__x64_sys_", "x64_sys_call" },
		{ "__x64_compat_sys_", "x32_sys_call" },
		{ "__ia32_", "ia32_sys_call" },
	};
	struct dispatcher *each;
	char text[KSYM_SYMBOL_LEN];

	for (each = dispatchers; each < dispatchers + ARRAY_SIZE(dispatchers); each++)
		if (str_has_prefix(name, each->prefix) &&
		    (each->symbol.size ||
		     symbol_at(&each->symbol, find_function(each->name), text)))
			return &each->symbol;
	return NULL;
}

/* Calls and jumps end in a 32-bit distance. Other bytes will not give this one by chance. */
static bool branches_to(const struct symbol *from, unsigned long function)
{
	unsigned long at;
	s32 distance;

	for (at = from->start; at + sizeof(distance) <= from->start + from->size; at++) {
		memcpy(&distance, (void *)at, sizeof(distance));
		/* A kprobe's address is past any ENDBR, and a branch may go to either side of it.
		 */
		if (abs((long)(at + sizeof(distance) + distance - function)) <= ENDBR_INSN_SIZE)
			return true;
	}
	return false;
}

bool fl_syscall_is_inlined(const char *name, unsigned long address)
{
	const struct symbol *dispatcher = dispatcher_of(name);

	return dispatcher && !branches_to(dispatcher, address);
}

unsigned long fl_find_syscall_body(const char *name)
{
	/* SYSCALL_DEFINE() makes both for each call. */
	static const char *const prefixes[] = { "__do", "__se" };
	const char *without_abi = strchr(name + strlen("__"), '_');
	unsigned long address;
	char body[64];
	int i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
		snprintf(body, sizeof(body), "%s%s", prefixes[i], without_abi);
		address = find_function(body) ?: fl_find_promoted(body);
		if (address && branches_to(dispatcher_of(name), address))
			return address;
	}
	return 0;
}
