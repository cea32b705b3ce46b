// SPDX-License-Identifier: GPL-2.0
#include "symbols/kallsyms.h"

#include "base/context.h"
#include "event/reader.h"
#include "base/source.h"
#include "symbols/demangle.h"

#define PAGE_BYTES 4096ULL
#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Not one of nm's letters for code, so such a line only ends the function before it. */
#define BOUNDARY_TYPE '?'

struct entry {
	struct fl_kernel_symbol symbol;
	const struct fl_function *function; /* made on first use */
};

struct fl_kallsyms {
	struct fl_context *context;
	char *text; /* cut up in place into the symbols' strings */
	FL_VEC(struct entry) entries;
};

static int hex_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* "ADDRESS TYPE NAME [MODULE]" */
static bool parse_line(char *line, struct fl_kernel_symbol *symbol)
{
	char *next = line;
	char *name_end;

	*symbol = (struct fl_kernel_symbol){};
	for (; hex_value(*next) >= 0; next++)
		symbol->address = symbol->address << 4 | hex_value(*next);
	if (next - line < 8 || next - line > 16 || !is_blank(*next))
		return false;
	next = skip_blanks(next);
	if (!next[0] || !is_blank(next[1]))
		return false;
	symbol->type = *next;
	next = skip_blanks(next + 1);
	symbol->name = next;
	name_end = next + strcspn(next, BLANKS);
	next = skip_blanks(name_end);
	if (*next) {
		char *bracket = strchr(next, ']');

		if (*next != '[' || !bracket)
			return false;
		*bracket = '\0';
		symbol->module = next + 1;
	}
	*name_end = '\0';
	return *symbol->name;
}

static enum fl_status parse_lines(struct fl_kallsyms *table, size_t size, const char *name,
				  struct fl_error *err)
{
	size_t number = 0, bad_count = 0, first_bad = 0;
	char *const end = table->text + size;
	char *line = table->text;
	u64 any_address = 0;

	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	for (char *line_end; line < end; line = line_end + 1) {
		struct fl_kernel_symbol symbol;

		line_end = memchr(line, '\n', end - line) ?: end;
		*line_end = '\0';
		number++;
		line = skip_blanks(line);
		if (parse_line(line, &symbol)) {
			fl_vec_push(&table->entries)->symbol = symbol;
			any_address |= symbol.address;
		} else if (line < line_end && !bad_count++) {
			first_bad = number;
		}
	}
	if (!table->entries.count)
		return fl_fail(err, FL_E_CORRUPT,
			       "%s: no kernel symbols in it; expected a copy of /proc/kallsyms",
			       name);
	if (!any_address)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: every address is 0; read /proc/kallsyms as root, with "
			       "kernel.kptr_restrict below 2",
			       name);
	if (bad_count)
		fl_warn(table->context, "%s: line %zu is not a kernel symbol; %zu skipped in all",
			name, first_bad, bad_count);
	return FL_OK;
}

/* Aliases keep the file's order, since the kernel lists first the name that it prefers. */
static int compare_entries(const void *left, const void *right)
{
	const struct fl_kernel_symbol *a = left, *b = right;

	return FL_COMPARE(a->address, b->address) ?: FL_COMPARE(a->name, b->name);
}

/* The kernel proper comes sorted, and is nearly all of the file. */
static void sort_entries(struct fl_kallsyms *table)
{
	struct entry *entries = table->entries.items;
	size_t count = table->entries.count;
	size_t sorted = 1;
	u64 lowest = ~0ULL;

	while (sorted < count && compare_entries(&entries[sorted - 1], &entries[sorted]) < 0)
		sorted++;
	for (size_t i = sorted; i < count; i++)
		lowest = FL_MIN(lowest, entries[i].symbol.address);
	while (sorted && entries[sorted - 1].symbol.address > lowest)
		sorted--;
	qsort(entries + sorted, count - sorted, sizeof(*entries), compare_entries);
}

static bool ends_with(const char *name, const char *suffix)
{
	size_t length = strlen(name), wanted = strlen(suffix);

	return length >= wanted && !strcmp(name + length - wanted, suffix);
}

/* The linker's labels for the bounds of sections share their addresses with real functions. */
static bool is_section_label(const char *name)
{
	return name[0] == '_' && (!strcmp(name, "_text") || !strcmp(name, "_stext") ||
				  !strcmp(name, "_sinittext") || ends_with(name, "_text_start") ||
				  ends_with(name, "_text_end") || ends_with(name, "_thunk_start") ||
				  ends_with(name, "_thunk_end") || ends_with(name, "_thunk_array"));
}

static bool is_code(const struct fl_kernel_symbol *symbol)
{
	if (symbol->name[0] == '_' &&
	    (!strcmp(symbol->name, "_etext") || !strcmp(symbol->name, "_einittext")))
		return false;
	return (symbol->type | 0x20) == 't' || (symbol->type | 0x20) == 'w';
}

static bool same_module(const struct fl_kernel_symbol *a, const struct fl_kernel_symbol *b)
{
	return a->module && b->module ? !strcmp(a->module, b->module) : a->module == b->module;
}

/* Nothing says where a module's last function ends, so it is given the page after its own. */
static u64 extent(const struct fl_kernel_symbol *symbol, const struct fl_kernel_symbol *next)
{
	u64 guess = 2 * PAGE_BYTES - symbol->address % PAGE_BYTES;
	u64 room = (next ? next->address : ~0ULL) - symbol->address;

	return next && same_module(symbol, next) ? room : FL_MIN(room, guess);
}

/* Of the symbols at one address, the best goes last, where a search ends, and has the size. */
static void size_functions(struct fl_kallsyms *table)
{
	struct entry *entries = table->entries.items;

	for (size_t first = 0, end; first < table->entries.count; first = end) {
		struct entry *best = NULL;
		struct entry chosen;

		for (end = first; end < table->entries.count &&
				  entries[end].symbol.address == entries[first].symbol.address;
		     end++)
			if (is_code(&entries[end].symbol) &&
			    (!best || is_section_label(best->symbol.name)))
				best = &entries[end];
		if (!best)
			continue;
		chosen = *best;
		chosen.symbol.size = extent(&chosen.symbol, fl_kallsyms_at(table, end));
		*best = entries[end - 1];
		entries[end - 1] = chosen;
	}
}

enum fl_status fl_kallsyms_parse(struct fl_context *context, const void *text, size_t size,
				 const char *name, struct fl_kallsyms **table, struct fl_error *err)
{
	struct fl_kallsyms *parsed = fl_calloc(1, sizeof(*parsed));
	enum fl_status status;

	parsed->context = context;
	parsed->text = fl_calloc(size + 1, 1);
	if (size)
		memcpy(parsed->text, text, size);
	status = parse_lines(parsed, size, name, err);
	if (status) {
		fl_kallsyms_destroy(parsed);
		return status;
	}
	sort_entries(parsed);
	size_functions(parsed);
	*table = parsed;
	return FL_OK;
}

enum fl_status fl_kallsyms_load(struct fl_context *context, const char *path,
				struct fl_kallsyms **table, struct fl_error *err)
{
	struct fl_source source;
	enum fl_status status = fl_source_open(context, &source, path, err);

	if (status)
		return status;
	status = fl_kallsyms_parse(context, source.data, source.size, source.name, table, err);
	fl_source_close(&source);
	return status;
}

void fl_kallsyms_destroy(struct fl_kallsyms *table)
{
	if (!table)
		return;
	fl_vec_deinit(&table->entries);
	free(table->text);
	free(table);
}

static struct entry *find_entry(const struct fl_kallsyms *table, u64 address)
{
	size_t low = 0, high = table ? table->entries.count : 0;
	struct entry *entry;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->entries.items[middle].symbol.address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	entry = &table->entries.items[low - 1];
	return address - entry->symbol.address < entry->symbol.size ? entry : NULL;
}

const struct fl_kernel_symbol *fl_kallsyms_find(const struct fl_kallsyms *table, u64 address)
{
	const struct entry *entry = find_entry(table, address);

	return entry ? &entry->symbol : NULL;
}

const struct fl_kernel_symbol *fl_kallsyms_at(const struct fl_kallsyms *table, size_t index)
{
	return table && index < table->entries.count ? &table->entries.items[index].symbol : NULL;
}

const struct fl_kernel_symbol *fl_kallsyms_find_name(const struct fl_kallsyms *table,
						     const char *name)
{
	const struct fl_kernel_symbol *symbol;

	for (size_t i = 0; (symbol = fl_kallsyms_at(table, i)); i++)
		if (!strcmp(symbol->name, name))
			break;
	return symbol;
}

struct fl_frame fl_kallsyms_frame(struct fl_kallsyms *table, u64 address)
{
	struct entry *entry = find_entry(table, address);

	if (!entry)
		return fl_locate_unknown(table->context, &(struct fl_code){ .address = address })
			.frame;
	if (!entry->function)
		entry->function = fl_function_get(
			table->context, fl_demangle(table->context, entry->symbol.name),
			fl_intern(table->context, entry->symbol.module ?: "kernel"),
			FL_FUNCTION_KERNEL);
	return (struct fl_frame){ entry->function, address, address - entry->symbol.address };
}

static void write_line(struct fl_buf *out, u64 address, char type, const char *name,
		       const char *module)
{
	fl_buf_printf(out, "%016llx %c %s", address, type, name);
	if (module)
		fl_buf_printf(out, "\t[%s]", module);
	fl_buf_add_byte(out, '\n');
}

void fl_kallsyms_write(struct fl_buf *out, const struct fl_kernel_symbol *symbol)
{
	write_line(out, symbol->address, symbol->type, symbol->name, symbol->module);
	write_line(out, symbol->address + symbol->size, BOUNDARY_TYPE, "end", symbol->module);
}
