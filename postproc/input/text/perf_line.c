// SPDX-License-Identifier: GPL-2.0
#include "input/text/perf_line.h"

/* The widths that perf pads these to, with the blank before them. */
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17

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
	u64 seconds, fraction_ns = 0, scale = FL_NS_PER_SEC;

	if (!fl_take_decimal(&word, &seconds) || seconds >= FL_UNKNOWN / FL_NS_PER_SEC ||
	    !fl_take_literal(&word, ".") || !fl_slice_is_number(word))
		return false;
	for (; word.start < word.end && scale > 1; word.start++) {
		scale /= 10;
		fraction_ns += (*word.start - '0') * scale;
	}
	*time_ns = seconds * FL_NS_PER_SEC + fraction_ns;
	return true;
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

/* From the right, as the name can look like anything. True if there is a thread or a CPU. */
static bool parse_task(struct fl_slice text, struct fl_perf_line_head *header)
{
	struct fl_slice before = text;
	struct fl_slice word = fl_take_last_word(&before);
	bool found = false;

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
	struct fl_slice word;

	header->rest = text;
	word = fl_take_word(&text);
	if (fl_slice_is_number(word) && (word.end - header->rest.start != ADDRESS_WIDTH ||
					 fl_slice_size(word) < 5 || !fl_slice_size(text))) {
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
	char last = fl_slice_last(previous);

	if (fl_slice_is_number(word) &&
	    (word.end - previous.end >= PERIOD_WIDTH || last == ']' ||
	     fl_slice_find(fl_take_last_word(&before), '/')) &&
	    parse_task(previous, header) && header->tid != FL_NO_ID)
		return parse_period(word, header);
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
	text = line;
	for (int i = 0; i < MAX_TRIES && take_labelled(&text, &word); i++) {
		if (fl_slice_size(word) && !fl_is_digit(*word.start) &&
		    parse_untimed((struct fl_slice){ line.start, word.start }, header)) {
			header->event = word;
			header->rest = text;
			return true;
		}
	}
	return false;
}

void fl_perf_parse_bare_header(struct fl_slice line, struct fl_perf_line_head *header)
{
	clear_header(line, header);
	parse_untimed(line, header);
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

bool fl_perf_parse_location(struct fl_slice text, struct fl_perf_location *location)
{
	const char *open;

	fl_take_blanks(&text);
	if (!fl_take_hex(&text, &location->address) ||
	    (fl_slice_size(text) && !fl_is_blank(*text.start)))
		return false;
	open = find_dso(text);
	location->dso = (struct fl_slice){ text.end, text.end };
	if (open) {
		location->dso = (struct fl_slice){ open + 1, text.end - 1 };
		text.end = open;
	}
	location->symbol = fl_slice_trim(text);
	location->offset = fl_take_offset(&location->symbol);
	return true;
}

bool fl_perf_parse_only_frame(const struct fl_perf_line_head *header,
			      struct fl_perf_location *location)
{
	struct fl_slice text = header->rest;
	bool tracepoint = fl_slice_find(fl_perf_event_type(header->event), ':');

	/* A tracepoint's arguments or a data address may come first, so go by the column's width.
	 */
	while (fl_slice_size(text)) {
		struct fl_slice word = fl_take_last_word(&text);
		size_t width = word.end - fl_slice_trim_end(text).end;
		struct fl_slice digits = word;
		u64 address;

		if (width >= ADDRESS_WIDTH && fl_take_hex(&digits, &address) &&
		    !fl_slice_size(digits) && (!tracepoint || word.end < header->rest.end))
			return fl_perf_parse_location(
				(struct fl_slice){ word.start, header->rest.end }, location);
	}
	return fl_perf_parse_location(header->rest, location) &&
	       (!tracepoint || fl_slice_size(location->dso));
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

bool fl_perf_parse_branch(struct fl_slice rest, struct fl_perf_branch *branch)
{
	const char *ipc = fl_slice_search(rest, "\t IPC: ");
	struct fl_slice left;
	const char *arrow;

	branch->kind = FL_BRANCH_NONE;
	branch->flags = 0;
	if (ipc)
		rest = fl_slice_trim_end((struct fl_slice){ rest.start, ipc });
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
		    fl_perf_parse_location(fl_slice_trim_end(left), &branch->from) &&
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
