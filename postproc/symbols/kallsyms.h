/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbols, from the text of /proc/kallsyms or a System.map. */
#ifndef FL_SYMBOLS_KALLSYMS_H
#define FL_SYMBOLS_KALLSYMS_H

#include "base/buf.h"
#include "base/error.h"
#include "event/names.h"

struct fl_kallsyms;

/* Its strings last as long as the table, and are not interned. */
struct fl_kernel_symbol {
	u64 address;
	u64 size; /* up to the next symbol; 0 for data, and for an alias that is not preferred */
	const char *name;
	const char *module; /* without its brackets; NULL for the kernel proper */
	char type; /* nm's letter */
};

/*
 * @text is copied, and @name is for messages. Lines that cannot be read get one warning.
 *
 * FL_E_CORRUPT      There is no symbol in it.
 * FL_E_UNSUPPORTED  Every address is 0: the kernel hid them from whoever read the file.
 */
enum fl_status fl_kallsyms_parse(struct fl_context *context, const void *text, size_t size,
				 const char *name, struct fl_kallsyms **table,
				 struct fl_error *err);
enum fl_status fl_kallsyms_load(struct fl_context *context, const char *path,
				struct fl_kallsyms **table, struct fl_error *err);

/* Without a symbol, the frame is fl_locate_unknown()'s. For the main thread only. */
struct fl_frame fl_kallsyms_frame(struct fl_kallsyms *table, u64 address);

/* From here to fl_kallsyms_destroy(), a NULL @table counts as an empty one. */

/* The function that holds @address, or NULL. Safe in any thread. */
const struct fl_kernel_symbol *fl_kallsyms_find(const struct fl_kallsyms *table, u64 address);

/* The lowest symbol of this name, code or not, or NULL. It is a linear search. */
const struct fl_kernel_symbol *fl_kallsyms_find_name(const struct fl_kallsyms *table,
						     const char *name);

/* Every symbol in address order, then NULL. */
const struct fl_kernel_symbol *fl_kallsyms_at(const struct fl_kallsyms *table, size_t index);

/*
 * To keep only the symbols that a recording needs: append lines that say where this one starts
 * and ends, so that the table they parse into gives no wrong answer for any other address.
 */
void fl_kallsyms_write(struct fl_buf *out, const struct fl_kernel_symbol *symbol);

void fl_kallsyms_destroy(struct fl_kallsyms *table);

#endif
