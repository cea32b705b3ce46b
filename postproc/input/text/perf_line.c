// SPDX-License-Identifier: GPL-2.0
#include "input/text/perf_line.h"

#include "input/text/perf_extras.h"

/* The widths that perf pads these to, with the blank before them. */
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17
/* The blanks after the one letter of `-F +misc`. */
#define MISC_PADDING 5

/* Bounds the work on a line of hostile names. */
#define MAX_TRIES 64

static bool take_id(struct fl_slice *text, s32 *id)
{
	u64 value;

	if (fl_take_literal(text, "-1")) {
		*id = FL_NO_ID;
		return true;
	}
	if (!fl_take_decimal(text, &value) || value > INT32_MAX)
		return false;
	*id = (s32)value;
	return true;
}

/* perf prints the tid alone unless it is asked for the pid. */
static bool parse_ids(struct fl_slice word, struct fl_perf_line_head *header)
{
	s32 pid = FL_NO_ID, tid;

	if (!take_id(&word, &tid))
		return false;
	if (fl_take_literal(&word, "/")) {
		pid = tid;
		if (!take_id(&word, &tid))
			return false;
	}
	if (fl_slice_size(word))
		return false;
	header->pid = pid;
	header->tid = tid;
	return true;
}

static bool parse_cpu(struct fl_slice word, s32 *cpu)
{
	s32 value = FL_NO_ID;

	if (!fl_take_literal(&word, "[") ||
	    (!fl_take_literal(&word, "-01") && !take_id(&word, &value)) || !fl_slice_is(word, "]"))
		return false;
	*cpu = value;
	return true;
}

static bool parse_time(struct fl_slice word, u64 *time_ns)
{
	return fl_slice_find(word, '.') && fl_parse_scaled(word, FL_NS_PER_SEC, time_ns);
}

static void clear_header(struct fl_slice line, struct fl_perf_line_head *header)
{
	struct fl_slice none = { line.end, line.end };

	*header = (struct fl_perf_line_head){ .comm = none,
					      .pid = FL_NO_ID,
					      .tid = FL_NO_ID,
					      .cpu = FL_NO_ID,
					      .time_ns = FL_UNKNOWN,
					      .period = 1,
					      .event = none,
					      .rest = none };
}

/* The letters of `-F +misc`, which come just before the time. */
static bool is_misc(struct fl_slice word)
{
	for (const char *next = word.start; next < word.end; next++) {
		if (!strchr("KUHGgMESp", *next))
			return false;
	}
	return fl_slice_size(word);
}

/* In @pattern, "9" stands for any digit. */
static bool starts_like(struct fl_slice word, const char *pattern)
{
	for (; *pattern; pattern++, word.start++)
		if (*pattern == '9' ? !fl_is_digit(fl_slice_first(word)) :
				      *pattern != fl_slice_first(word))
			return false;
	return true;
}

/* Without the fields that surround the task: `machine_pid` and `vcpu`, and `misc` and `tod`. */
static struct fl_slice task_fields(struct fl_slice text)
{
	struct fl_slice before = text, word;

	fl_take_blanks(&before);
	if (fl_take_literal(&before, "VM:") && fl_slice_is_number(fl_take_word(&before)))
		text = before;
	before = text;
	if (starts_like(fl_take_word(&before), "VCPU:999"))
		text = before;
	before = text;
	if (starts_like(fl_take_last_word(&before), "99:99:99.") &&
	    starts_like(fl_take_last_word(&before), "9999-99-99"))
		text = before;
	before = text;
	word = fl_take_last_word(&before);
	if (is_misc(word) && text.end - word.end >= MISC_PADDING)
		text = before;
	return text;
}

/* From the right, as the name can look like anything. True if there is a thread or a CPU. */
static bool parse_task(struct fl_slice fields, struct fl_perf_line_head *header)
{
	struct fl_slice text = task_fields(fields), before = text;
	struct fl_slice word = fl_take_last_word(&before);
	bool found = false;

	/* Its padding may have been squeezed out, but no name follows an id or a CPU. */
	if (is_misc(word))
		word = fl_take_last_word(&before);
	if (parse_cpu(word, &header->cpu)) {
		found = true;
		text = before;
		word = fl_take_last_word(&before);
	}
	if (parse_ids(word, header)) {
		found = true;
		text = before;
	}
	header->comm = fl_slice_trim(text);
	return found;
}

/* The next word of @text that ends in a colon, without the colon. */
static bool take_labelled(struct fl_slice *text, struct fl_slice *word)
{
	const char *start = text->start, *colon;

	while ((colon = fl_slice_find(*text, ':'))) {
		text->start = colon + 1;
		if (text->start < text->end && !fl_is_blank(*text->start))
			continue;
		*word = (struct fl_slice){ colon, colon };
		while (word->start > start && !fl_is_blank(word->start[-1]))
			word->start--;
		return true;
	}
	return false;
}

static bool parse_period(struct fl_slice word, struct fl_perf_line_head *header)
{
	header->has_period = fl_take_decimal(&word, &header->period);
	return header->has_period;
}

/* "[PERIOD] [EVENT:] REST". An address can be all digits too, but has a wider column. */
static bool parse_after_time(struct fl_slice text, struct fl_perf_line_head *header)
{
	struct fl_slice word, ahead;

	header->rest = text;
	word = fl_take_word(&text);
	ahead = text;
	if (fl_slice_is_number(word) &&
	    (word.end - header->rest.start < ADDRESS_WIDTH ||
	     word.start - header->rest.start == 1 || fl_slice_last(fl_take_word(&ahead)) == ':')) {
		if (!parse_period(word, header))
			return false;
		header->rest = text;
		word = fl_take_word(&text);
	}
	if (fl_slice_last(word) == ':') {
		header->event = (struct fl_slice){ word.start, word.end - 1 };
		header->rest = text;
	}
	return true;
}

/* "[COMM] TID [[CPU]] [PERIOD]". Only its width tells a period from the tid of "worker 2". */
static bool parse_untimed(struct fl_slice text, struct fl_perf_line_head *header)
{
	struct fl_slice before = text;
	struct fl_slice word = fl_take_last_word(&before);
	struct fl_slice previous = fl_slice_trim_end(before);
	/* The first field on a line has no blank before its column. */
	bool wide = word.end - previous.end + !fl_slice_size(previous) >= PERIOD_WIDTH;

	if (fl_slice_is_number(word)) {
		bool after_ids = fl_slice_last(previous) == ']' ||
				 fl_slice_find(fl_take_last_word(&previous), '/');
		bool found = (wide || after_ids) && parse_task(before, header);

		if (wide || (found && header->tid != FL_NO_ID))
			return parse_period(word, header) && found;
	}
	header->cpu = FL_NO_ID;
	return parse_task(text, header);
}

bool fl_perf_parse_header(struct fl_slice line, struct fl_perf_line_head *header)
{
	struct fl_slice text = line, word;

	clear_header(line, header);
	while (take_labelled(&text, &word)) {
		if (parse_time(word, &header->time_ns)) {
			parse_task((struct fl_slice){ line.start, word.start }, header);
			return parse_after_time(text, header);
		}
	}
	text = fl_perf_without_extras(line); /* "ilen: 3 insn:" is no thread and event */
	for (int i = 0; i < MAX_TRIES && take_labelled(&text, &word); i++) {
		clear_header(line, header);
		if (fl_slice_size(word) && !fl_is_digit(*word.start) &&
		    parse_untimed((struct fl_slice){ line.start, word.start }, header)) {
			header->event = word;
			header->rest.start = text.start;
			return true;
		}
	}
	return false;
}

static bool is_hex_word(struct fl_slice word)
{
	u64 value;

	return fl_take_hex(&word, &value) && !fl_slice_size(word);
}

/* With the padding gone: the last of the numbers that come between the name and a symbol. */
static const char *find_unpadded_address(struct fl_slice line)
{
	const char *end = line.end, *found = end;
	bool after_number = false;

	if (!fl_slice_size(fl_perf_take_dso(&line)))
		return end;
	for (line = fl_slice_trim_end(line); fl_slice_size(line);) {
		const char *column = line.start;
		struct fl_slice word = fl_take_word(&line);

		if (after_number && is_hex_word(word) && fl_slice_size(line))
			found = column;
		else if (found != end)
			break;
		after_number = fl_is_digit(fl_slice_first(word)) || fl_slice_last(word) == ']';
	}
	return found;
}

/* Where the first column as wide as an address begins, or the end of @line. */
static const char *find_first_address(struct fl_slice line)
{
	for (struct fl_slice rest = line; fl_slice_size(rest);) {
		const char *column = rest.start;
		struct fl_slice word = fl_take_word(&rest);

		if (word.end - column >= ADDRESS_WIDTH && is_hex_word(word))
			return column;
	}
	return find_unpadded_address(line);
}

void fl_perf_parse_bare_header(struct fl_slice line, struct fl_perf_line_head *header)
{
	struct fl_slice task = { line.start, find_first_address(line) };
	struct fl_slice text = task, word;

	clear_header(line, header);
	header->rest.start = task.end;
	/* A name can end in a colon too, but only a tracepoint has more words after it. */
	while (take_labelled(&text, &word)) {
		if (!fl_slice_size(text) || fl_slice_find(word, ':')) {
			header->event = word;
			header->rest.start = text.start;
			task.end = word.start;
			break;
		}
	}
	parse_untimed(task, header);
}

bool fl_perf_parse_error(struct fl_slice line, struct fl_perf_line_head *header)
{
	fl_take_blanks(&line);
	if (!fl_take_literal(&line, "instruction trace error type "))
		return false;
	clear_header(line, header);
	fl_take_word(&line);
	while (fl_slice_size(line)) {
		struct fl_slice key = fl_take_word(&line);
		struct fl_slice value = fl_take_word(&line);

		if (fl_slice_is(key, "code")) {
			header->rest = fl_slice_trim(line);
			return true;
		}
		if ((fl_slice_is(key, "time") && !fl_slice_is(value, "0") &&
		     !parse_time(value, &header->time_ns)) ||
		    (fl_slice_is(key, "cpu") && !take_id(&value, &header->cpu)) ||
		    (fl_slice_is(key, "pid") && !take_id(&value, &header->pid)) ||
		    (fl_slice_is(key, "tid") && !take_id(&value, &header->tid)))
			return false;
	}
	return false;
}

/* The "(" of the " (DSO)" that ends @text, or NULL. Paths have brackets too: " (deleted)". */
static const char *find_dso(struct fl_slice text)
{
	const char *open = fl_slice_find_last(text, '(');
	size_t depth = 0;

	if (!open || fl_slice_last(text) != ')')
		return NULL;
	if (likely(open > text.start && open[-1] == ' ' && (open[1] == '/' || open[1] == '[')))
		return open;
	for (open = text.end - 1; open > text.start; open--) {
		depth += (*open == ')') - (*open == '(');
		if (!depth)
			break;
	}
	if (!depth && open > text.start && open[-1] == ' ')
		return open;
	/* The path's brackets do not match, or these are a function's arguments. */
	open = fl_slice_search(text, " (/");
	return open ? open + 1 : NULL;
}

struct fl_slice fl_perf_take_dso(struct fl_slice *text)
{
	const char *open = find_dso(*text), *end = text->end;

	if (!open)
		return (struct fl_slice){ end, end };
	text->end = open;
	return (struct fl_slice){ open + 1, end - 1 };
}

bool fl_perf_parse_location(struct fl_slice text, struct fl_printed_frame *location)
{
	fl_take_blanks(&text);
	if (!fl_take_hex(&text, &location->address) ||
	    (fl_slice_size(text) && !fl_is_blank(*text.start)))
		return false;
	location->dso = fl_perf_take_dso(&text);
	location->symbol = fl_slice_trim(text);
	location->offset = fl_take_offset(&location->symbol);
	return true;
}

/* A tracepoint's arguments or a data address may come first, so go by the column's width. */
static bool parse_last_location(struct fl_slice fields, struct fl_printed_frame *location)
{
	for (struct fl_slice text = fields; fl_slice_size(text);) {
		struct fl_slice word = fl_take_last_word(&text);

		if (word.end - fl_slice_trim_end(text).end >= ADDRESS_WIDTH && is_hex_word(word))
			return fl_perf_parse_location((struct fl_slice){ word.start, fields.end },
						      location);
	}
	return false;
}

/* The value of @key, as in " ip=", among the arguments of a page fault's tracepoint. */
static struct fl_slice fault_argument(const struct fl_perf_line_head *header, const char *key)
{
	struct fl_slice text = header->rest;

	if (!fl_slice_starts(header->event, "exceptions:page_fault_") ||
	    !(text.start = fl_slice_search(text, key)))
		return fl_slice_of("");
	text.start += strlen(key);
	return fl_take_word(&text);
}

static bool parse_prefixed_hex(struct fl_slice word, u64 *value)
{
	return fl_take_literal(&word, "0x") && fl_take_hex(&word, value);
}

bool fl_perf_parse_data_address(const struct fl_perf_line_head *header, u64 *address)
{
	return parse_prefixed_hex(fault_argument(header, " address="), address);
}

/* The kernel prints it by name where it can. */
static bool parse_faulting_instruction(const struct fl_perf_line_head *header,
				       struct fl_printed_frame *location)
{
	struct fl_slice ip = fault_argument(header, " ip=");

	*location = (struct fl_printed_frame){ FL_UNKNOWN, FL_UNKNOWN, ip, fl_slice_of("") };
	if (parse_prefixed_hex(ip, &location->address))
		location->symbol.end = ip.start;
	else
		location->dso = fl_slice_of("[kernel.kallsyms]");
	return fl_slice_size(ip);
}

bool fl_perf_parse_only_frame(const struct fl_perf_line_head *header,
			      struct fl_printed_frame *location)
{
	struct fl_slice text = fl_perf_without_extras(header->rest);
	bool tracepoint = fl_slice_find(fl_perf_event_type(header->event), ':');

	if (parse_last_location(text, location) &&
	    (!tracepoint || fl_slice_size(location->symbol) || fl_slice_size(location->dso)))
		return true;
	if (fl_perf_parse_location(text, location) && (!tracepoint || fl_slice_size(location->dso)))
		return true;
	return parse_faulting_instruction(header, location);
}

/* One word or two of the flags field. */
static bool take_flag(struct fl_slice *text, struct fl_perf_branch *branch)
{
	static const struct {
		const char *name;
		enum fl_branch_kind kind;
		u32 flags;
	} names[] = {
		{ "jcc ", FL_BRANCH_JUMP },
		{ "call ", FL_BRANCH_CALL },
		{ "return ", FL_BRANCH_RETURN },
		{ "jmp ", FL_BRANCH_JUMP },
		{ "tr strt ", .flags = FL_TRACE_START },
		{ "tr end ", .flags = FL_TRACE_END },
		{ "int ", FL_BRANCH_INT },
		{ "syscall ", FL_BRANCH_SYSCALL },
		{ "sysret ", FL_BRANCH_SYSRET },
		{ "hw int ", FL_BRANCH_INTERRUPT },
		{ "iret ", FL_BRANCH_IRET },
		{ "async ", FL_BRANCH_ASYNC },
		{ "tx abrt ", FL_BRANCH_TX_ABORT },
		{ "vmentry ", FL_BRANCH_VMENTRY },
		{ "vmexit ", FL_BRANCH_VMEXIT },
	};

	fl_take_blanks(text);
	if (fl_slice_first(*text) == '(') {
		if (fl_slice_find(fl_take_word(text), 'x'))
			branch->flags |= FL_IN_TX;
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (fl_slice_first(*text) == names[i].name[0] &&
		    fl_take_literal(text, names[i].name)) {
			branch->kind = names[i].kind ?: branch->kind;
			branch->flags |= names[i].flags;
			return true;
		}
	}
	return false;
}

/* `-F +callindent` puts a name first, which can be a word of hex digits. */
static bool parse_source(struct fl_slice text, struct fl_printed_frame *location)
{
	if (likely(fl_perf_parse_location(text, location) &&
		   !fl_slice_search(location->symbol, "  ")))
		return true;
	return parse_last_location(text, location) || fl_perf_parse_location(text, location);
}

bool fl_perf_parse_branch(struct fl_slice rest, struct fl_perf_branch *branch)
{
	struct fl_slice left;
	const char *arrow;

	branch->kind = FL_BRANCH_NONE;
	branch->flags = 0;
	rest = fl_slice_trim_end(fl_perf_without_extras(rest));
	while (take_flag(&rest, branch))
		;
	left = rest;
	for (int i = 0; i < MAX_TRIES && (arrow = fl_slice_find_last(left, '='));) {
		struct fl_slice right = { arrow, rest.end };

		left.end = arrow;
		if (fl_slice_last(left) != ' ' || !fl_take_literal(&right, "=> "))
			continue;
		i++;
		/* A name can hold an arrow too, but then the two sides seldom have one form. */
		if (fl_perf_parse_location(right, &branch->to) &&
		    parse_source(fl_slice_trim_end(left), &branch->from) &&
		    !fl_slice_size(branch->from.dso) == !fl_slice_size(branch->to.dso))
			return true;
	}
	return false;
}

static bool is_modifiers(struct fl_slice text)
{
	for (; text.start < text.end; text.start++) {
		if (!strchr("ukhpPGHSDIWebR", *text.start))
			return false;
	}
	return true;
}

static struct fl_slice without_modifiers(struct fl_slice event, char separator)
{
	const char *last = fl_slice_find_last(event, separator);

	if (last && is_modifiers((struct fl_slice){ last + 1, event.end }))
		event.end = last;
	return event;
}

struct fl_slice fl_perf_event_type(struct fl_slice event)
{
	return without_modifiers(without_modifiers(event, '/'), ':');
}

struct fl_slice fl_perf_any_core(struct fl_slice type)
{
	if (fl_take_literal(&type, "cpu_core/") || fl_take_literal(&type, "cpu_atom/") ||
	    fl_take_literal(&type, "cpu_lowpower/"))
		return fl_perf_event_type(type);
	return type;
}

bool fl_perf_event_is(struct fl_slice type, const char *wanted)
{
	return fl_slice_is(type, wanted) || fl_slice_is(fl_perf_any_core(type), wanted);
}
