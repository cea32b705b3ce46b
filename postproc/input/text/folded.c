// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: "root;caller;leaf COUNT". */
#include "input/text/text_reader.h"

#define MAX_DECIMALS 9
#define MAX_EXPONENT 400

/* A count times 10^MAX_DECIMALS, which keeps fractions exact. */
typedef unsigned __int128 fixed_count;

#define COUNT_LIMIT ((fixed_count)~0ULL * FL_NS_PER_SEC)

struct folded_reader {
	struct fl_text_reader text;
	u64 divisor; /* from a fixed_count to a weight */
};

enum line_kind { LINE_NOTHING, LINE_STACK, LINE_NO_COUNT, LINE_HUGE_COUNT };

static bool take_exponent(struct fl_slice *word, s64 *exponent)
{
	bool negative;
	u64 value;

	if (!fl_take_literal(word, "e") && !fl_take_literal(word, "E"))
		return true;
	negative = fl_take_literal(word, "-");
	if (!negative)
		fl_take_literal(word, "+");
	if (!fl_take_decimal(word, &value))
		return false;
	value = FL_MIN(value, MAX_EXPONENT);
	*exponent += negative ? -(s64)value : (s64)value;
	return true;
}

/* "12", "0.25" or "1.5e+06". */
static enum line_kind parse_count(struct fl_slice word, fixed_count *count)
{
	bool point = false, digits = false;
	s64 exponent = MAX_DECIMALS;

	*count = 0;
	for (; word.start < word.end; word.start++) {
		if (*word.start == '.' && !point) {
			point = true;
		} else if (fl_is_digit(*word.start)) {
			digits = true;
			exponent -= point;
			if (*count <= COUNT_LIMIT)
				*count = *count * 10 + (*word.start - '0');
			else
				exponent++;
		} else {
			break;
		}
	}
	if (!digits || !take_exponent(&word, &exponent) || fl_slice_size(word))
		return LINE_NO_COUNT;
	for (; exponent > 0 && *count <= COUNT_LIMIT; exponent--)
		*count *= 10;
	for (; exponent < 0 && *count; exponent++)
		*count = (*count + (exponent == -1 ? 5 : 0)) / 10;
	return *count <= COUNT_LIMIT ? LINE_STACK : LINE_HUGE_COUNT;
}

static enum line_kind parse_line(struct fl_slice line, struct fl_slice *stack, fixed_count *count)
{
	struct fl_slice word;

	if (!fl_slice_size(line) || fl_is_remark(line))
		return LINE_NOTHING;
	word = fl_take_last_word(&line);
	*stack = fl_slice_trim(line);
	/* A stack can be empty, but then a blank still comes before its count. */
	return fl_slice_size(line) ? parse_count(word, count) : LINE_NO_COUNT;
}

static void add_frame(struct fl_text_reader *text, struct fl_slice name)
{
	u32 flags = fl_slice_ends(name, "_[k]") ? FL_FUNCTION_KERNEL :
		    fl_slice_ends(name, "_[j]") ? FL_FUNCTION_JIT :
						  0;

	if (flags)
		name.end -= strlen("_[k]");
	fl_text_add_frame(text, &(struct fl_frame){ fl_verbatim_function(text, name, flags),
						    FL_UNKNOWN, FL_UNKNOWN });
}

/* Not by memrchr(): a sanitizer checks its whole range each time, which can be megabytes. */
static void add_frames(struct fl_text_reader *text, struct fl_slice stack)
{
	if (!fl_slice_size(stack))
		return;
	for (const char *next = stack.end; next > stack.start; next--) {
		if (next[-1] != ';')
			continue;
		add_frame(text, (struct fl_slice){ next, stack.end });
		stack.end = next - 1;
	}
	add_frame(text, stack);
}

static enum fl_status folded_next(struct fl_reader *reader, const struct fl_event **event,
				  struct fl_error *err)
{
	struct fl_text_reader *text = fl_text_reader_of(reader);
	u64 divisor = container_of(text, struct folded_reader, text)->divisor;
	struct fl_slice line, stack;
	fixed_count count;

	*event = &text->event;
	while (fl_text_line(text, &line)) {
		switch (parse_line(line, &stack, &count)) {
		case LINE_STACK:
			add_frames(text, stack);
			if (fl_text_sample(text, (count + divisor / 2) / divisor))
				return FL_OK;
			break;
		case LINE_NO_COUNT:
			fl_text_reject(text, line, "it does not end in a blank and a count");
			break;
		case LINE_HUGE_COUNT:
			fl_text_reject(text, line, "its count is past the limit of 2^64 - 1");
			break;
		case LINE_NOTHING:
			break;
		}
	}
	return fl_text_end(text);
}

static void folded_destroy(struct fl_reader *reader)
{
	struct fl_text_reader *text = fl_text_reader_of(reader);

	fl_text_deinit(text);
	free(container_of(text, struct folded_reader, text));
}

/* Weights are integers, so find the scale that keeps every fraction and still fits the total. */
static void survey(struct folded_reader *folded)
{
	struct fl_recording *recording = &folded->text.reader.recording;
	struct fl_lines lines = folded->text.lines;
	u64 stacks = 0, with_two_counts = 0;
	fixed_count count, total = 0;
	struct fl_slice line, stack;
	u32 exact_decimals;

	folded->divisor = FL_NS_PER_SEC;
	while (fl_lines_next(&lines, &line)) {
		if (lines.binary || parse_line(line, &stack, &count) != LINE_STACK)
			continue;
		for (; count % folded->divisor; folded->divisor /= 10)
			recording->sample_decimals++;
		total = FL_MIN(total + count, COUNT_LIMIT + 1);
		stacks++;
		with_two_counts += fl_slice_is_number(fl_take_last_word(&stack)) &&
				   fl_slice_size(stack);
	}
	exact_decimals = recording->sample_decimals;
	for (; recording->sample_decimals && total / folded->divisor > ~0ULL; folded->divisor *= 10)
		recording->sample_decimals--;

	if (recording->sample_decimals < exact_decimals)
		fl_warn(recording->context,
			"%s: counts are rounded to %u decimals, so that their total fits",
			recording->name, recording->sample_decimals);
	if (stacks > 1 && with_two_counts == stacks)
		fl_warn(recording->context,
			"%s: every line ends in two numbers, as in a differential file; the first "
			"is read as part of the leaf's name",
			recording->name);
}

static enum fl_status folded_create(const struct fl_source *source,
				    const struct fl_read_options *options,
				    struct fl_reader **reader, struct fl_error *err)
{
	static const struct fl_reader_ops ops = { fl_text_start, folded_next, folded_destroy };
	struct folded_reader *folded = fl_calloc(1, sizeof(*folded));

	fl_text_init(&folded->text, &ops, source, "folded stacks", FL_HAS_SAMPLES);
	survey(folded);
	*reader = &folded->text.reader;
	return FL_OK;
}

/* Much other text has a line that ends in a number, so go by the share of such lines. */
static bool folded_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	struct fl_slice line, stack;
	struct fl_lines lines;
	fixed_count count;
	int score = 0, seen = 0;

	fl_lines_init(&lines, source);
	while (seen < FL_SNIFF_LINES && fl_lines_next(&lines, &line)) {
		enum line_kind kind = lines.binary ? LINE_NO_COUNT :
						     parse_line(line, &stack, &count);

		if (kind == LINE_NOTHING)
			continue;
		seen++;
		if (kind == LINE_NO_COUNT)
			score--;
		else
			score += fl_slice_find(stack, ';') ? 10 : 1;
	}
	return score > 0;
}

const struct fl_format fl_folded_format = { .detect = folded_detect, .create = folded_create };
