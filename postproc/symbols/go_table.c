// SPDX-License-Identifier: GPL-2.0
/* The layouts are pcHeader, moduledata, functab and _func, in Go's runtime/symtab.go and
 * runtime2.go. */
#include "symbols/go_table.h"

#include "symbols/elf_file.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
/* Where the start of the code is given: in the header, and from Go 1.26 in moduledata. */
#define HEADER_TEXT_OFFSET(word_size) (8 + 2 * (word_size))
#define MODULE_TEXT_OFFSET(word_size) (22 * (word_size))
#define MAX_FRAME_SIZE (1 << 30)

#define FUNCTION_TOP_FRAME BIT(0)
#define FUNCTION_WRITES_SP BIT(1) /* it switches stacks, so its frame size means nothing */

struct index_entry {
	u32 start;
	u32 description;
};

struct description {
	u32 start;
	u32 name;
	u32 argument_size;
	u32 defer_return;
	u32 frame_sizes; /* this and the next two are offsets of lists of values */
	u32 files;
	u32 lines;
	u32 list_count;
	u32 unit;
};

struct function {
	struct description description;
	u64 start;
	u8 flags;
};

static struct fl_cursor from(struct fl_cursor part, u64 offset)
{
	if (!fl_cursor_take(&part, offset))
		part.next = part.end;
	return part;
}

void fl_go_table_init(struct fl_go_table *table, const void *bytes, size_t size)
{
	const struct fl_cursor whole = fl_cursor_over(bytes, size, NULL, 0);
	struct fl_cursor cur = whole;
	u64 fields[8] = {};
	struct {
		u32 magic;
		u8 padding[2];
		u8 instruction_unit;
		u8 word_size;
	} head;

	*table = (struct fl_go_table){};
	if (!fl_cursor_read(&cur, &head) ||
	    (head.magic != MAGIC_1_18 && head.magic != MAGIC_1_20) || head.instruction_unit != 1 ||
	    (head.word_size != 4 && head.word_size != 8))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!fl_cursor_copy(&cur, &fields[i], head.word_size))
			return;
	*table = (struct fl_go_table){
		.text = fields[2],
		.names = from(whole, fields[3]),
		.units = from(whole, fields[4]),
		.files = from(whole, fields[5]),
		.values = from(whole, fields[6]),
		.functions = from(whole, fields[7]),
		.word_size = head.word_size,
		.has_start_lines = head.magic == MAGIC_1_20,
	};
	/* The index has one more entry, for the last function's end. */
	if (fields[0] < fl_cursor_left(&table->functions) / sizeof(struct index_entry))
		table->function_count = fields[0];
}

/* What the loader would store at @address in a position-independent program; or 0. */
static u64 relocated_value(Elf *elf, u64 address)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = fl_elf_next_section(elf, section, &header));) {
		Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
		GElf_Rela relocation;

		for (int i = 0; gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset == address)
				return relocation.r_addend;
	}
	return 0;
}

static u64 text_of_module(Elf *elf, u64 word_size)
{
	GElf_Shdr header;
	Elf_Data *data = fl_elf_section_data(elf, ".go.module", &header);
	struct fl_cursor cur;
	u64 text = 0;

	if (!data)
		return 0;
	cur = from(fl_cursor_over(data->d_buf, data->d_size, NULL, 0),
		   MODULE_TEXT_OFFSET(word_size));
	fl_cursor_copy(&cur, &text, word_size);
	return text ?: relocated_value(elf, header.sh_addr + MODULE_TEXT_OFFSET(word_size));
}

void fl_go_table_find(struct fl_go_table *table, Elf *elf)
{
	GElf_Shdr header;
	Elf_Data *data = fl_elf_section_data(elf, ".gopclntab", &header) ?:
				 fl_elf_section_data(elf, ".data.rel.ro.gopclntab", &header);

	*table = (struct fl_go_table){};
	if (!data)
		return;
	fl_go_table_init(table, data->d_buf, data->d_size);
	if (!table->text)
		table->text = text_of_module(elf, table->word_size) ?:
								      relocated_value(elf,
										      header.sh_addr +
											      HEADER_TEXT_OFFSET(table->word_size));
	if (!table->text)
		table->function_count = 0;
}

static struct index_entry index_entry(const struct fl_go_table *table, u64 number)
{
	struct fl_cursor cur = from(table->functions, number * sizeof(struct index_entry));
	struct index_entry entry = {};

	fl_cursor_read(&cur, &entry);
	return entry;
}

static bool find_function(const struct fl_go_table *table, u64 address, struct function *function)
{
	u64 low = 0, high = table->function_count;
	u64 offset = address - table->text;
	struct fl_cursor cur;

	if (!high || offset < index_entry(table, low).start ||
	    offset >= index_entry(table, high).start)
		return false;
	while (high - low > 1) {
		u64 middle = (low + high) / 2;

		if (index_entry(table, middle).start <= offset)
			low = middle;
		else
			high = middle;
	}
	function->start = table->text + index_entry(table, low).start;
	cur = from(table->functions, index_entry(table, low).description);
	/* Between the description and the flags are the first line, if any, and a one-byte id. */
	return fl_cursor_read(&cur, &function->description) &&
	       fl_cursor_take(&cur, table->has_start_lines * sizeof(u32) + 1) &&
	       fl_cursor_read(&cur, &function->flags);
}

/* A list is pairs of varints: a change of the value, and for how many bytes of code it holds. */
static bool value_at(const struct fl_go_table *table, u32 list, u64 offset, u32 *value)
{
	struct fl_cursor cur = from(table->values, list);
	u64 change, length;

	*value = ~0U;
	for (bool first = true; list && fl_cursor_varint(&cur, &change) && (change || first) &&
				fl_cursor_varint(&cur, &length);
	     first = false) {
		*value += (u32)fl_unzigzag(change);
		if (offset < length)
			return true;
		offset -= length;
	}
	return false;
}

static const char *string_at(struct fl_cursor part, u32 offset)
{
	part = from(part, offset);
	return fl_cursor_string(&part);
}

bool fl_go_table_place(const struct fl_go_table *table, u64 address, struct fl_go_place *place)
{
	struct function function;
	const struct description *description = &function.description;
	u32 file, line, file_name;

	if (!find_function(table, address, &function))
		return false;
	*place = (struct fl_go_place){ string_at(table->names, description->name), function.start };
	if (value_at(table, description->files, address - function.start, &file) &&
	    value_at(table, description->lines, address - function.start, &line) && (s32)line > 0) {
		struct fl_cursor unit = from(table->units,
					     ((u64)description->unit + file) * sizeof(u32));

		if (fl_cursor_read(&unit, &file_name))
			place->source = string_at(table->files, file_name);
		place->line = place->source ? line : 0;
	}
	return place->function && *place->function;
}

bool fl_go_table_rule(const struct fl_go_table *table, u64 address, struct fl_frame_rule *rule)
{
	struct function function;
	u32 size;

	/* C code that is linked in between Go's has no frame sizes. */
	if (!find_function(table, address, &function) ||
	    !value_at(table, function.description.frame_sizes, address - function.start, &size) ||
	    size > MAX_FRAME_SIZE)
		return false;
	fl_rule_from_depth(rule, FL_REG_SP, (s32)size, table->word_size);
	/* A goroutine is started with a return address inside runtime.goexit, after no call. */
	rule->resumable = function.flags & FUNCTION_TOP_FRAME;
	if (function.flags & FUNCTION_TOP_FRAME)
		rule->kind = FL_FRAME_OUTERMOST;
	else if (function.flags & FUNCTION_WRITES_SP)
		rule->kind = FL_FRAME_UNKNOWN;
	return true;
}
