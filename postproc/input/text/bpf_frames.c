// SPDX-License-Identifier: GPL-2.0
#include "input/text/bpf_frames.h"

#include "input/text/perf_line.h"

/* Shorter hex words, such as "add" and "face", are more likely to be names. */
#define MIN_ADDRESS_DIGITS 6

static bool parse_address(struct fl_slice word, u64 *address)
{
	bool prefixed = fl_take_literal(&word, "0x");
	bool plausible = prefixed || fl_is_digit(fl_slice_first(word)) ||
			 fl_slice_size(word) > MIN_ADDRESS_DIGITS;

	return plausible && fl_take_hex(&word, address) && !fl_slice_size(word);
}

/* bpftrace's offsets are decimal, and bcc's are hex. */
static u64 take_any_offset(struct fl_slice *name)
{
	const char *plus = fl_slice_find_last(*name, '+');
	struct fl_slice digits = { plus ? plus + 1 : name->end, name->end };
	u64 offset;

	if (!fl_slice_is_number(digits) || !fl_take_decimal(&digits, &offset))
		return fl_take_offset(name);
	name->end = plus;
	return offset;
}

struct fl_slice fl_without_bytes_quotes(struct fl_slice name)
{
	if (fl_slice_size(name) > strlen("b''") && fl_slice_last(name) == '\'' &&
	    fl_take_literal(&name, "b'"))
		name.end--;
	return name;
}

void fl_add_bpf_frame(struct fl_text_reader *text, struct fl_slice line)
{
	struct fl_printed_frame location = { .address = FL_UNKNOWN };
	struct fl_slice rest = line, word = fl_take_word(&rest);
	struct fl_frame frame;
	u64 address;

	if (fl_take_literal(&word, "#") && fl_slice_is_number(word)) {
		line = rest;
		word = fl_take_word(&rest);
	}
	if (parse_address(word, &address)) {
		location.address = address;
		line = rest;
		location.dso = fl_perf_take_dso(&line);
	}
	location.symbol = fl_without_bytes_quotes(fl_slice_trim(line));
	location.offset = take_any_offset(&location.symbol);
	if (parse_address(location.symbol, &address))
		location.symbol.end = location.symbol.start;
	frame = fl_name_frame(&text->namer, &location);
	/* An address with no name and no file is all that tells it from others. */
	if (frame.function->flags & FL_FUNCTION_UNKNOWN && !frame.function->module &&
	    location.address != FL_UNKNOWN)
		frame.function = fl_verbatim_function(text, word, 0);
	fl_text_add_frame(text, &frame);
}

bool fl_is_bpf_banner(struct fl_slice line)
{
	fl_take_blanks(&line);
	fl_take_literal(&line, "^C");
	return !fl_slice_size(line) || fl_is_remark(line) || fl_slice_search(line, "Ctrl-C") ||
	       fl_slice_starts(line, "Sampling at ") || fl_slice_starts(line, "Tracing ") ||
	       fl_slice_is(line, "Detaching...");
}
