// SPDX-License-Identifier: GPL-2.0
#include "input/text/perf_extras.h"

/* perf pads a physical address to this width, and puts no blank before it. */
#define PHYSICAL_ADDRESS_WIDTH 16
/* "FROM/TO/PREDICTED/IN_TX/ABORT/CYCLES": from the slash after TO up to CYCLES. */
#define BRANCH_FLAGS_SIZE 7

static bool has_branch_flags(struct fl_slice word)
{
	for (const char *slash; (slash = fl_slice_find(word, '/')); word.start = slash + 1) {
		if (word.end - slash > BRANCH_FLAGS_SIZE && strchr("MP-", slash[1]) &&
		    slash[2] == '/' && strchr("X-", slash[3]) && slash[4] == '/' &&
		    strchr("A-", slash[5]) && slash[6] == '/')
			return true;
	}
	return false;
}

static bool starts_extras(struct fl_slice word)
{
	struct fl_slice abi = word;

	if (fl_take_literal(&abi, "ABI:"))
		return fl_slice_is_number(abi);
	return fl_slice_is(word, "ilen:") || fl_slice_is(word, "insn:") ||
	       fl_slice_is(word, "IPC:") || has_branch_flags(word);
}

/* "4K", "2M", "1G" or "N/A". */
static bool is_page_size(struct fl_slice word)
{
	u64 size;

	if (!fl_take_decimal(&word, &size))
		return fl_slice_is(word, "N/A");
	return fl_slice_size(word) == 1 && strchr("BKMGT", *word.start);
}

static struct fl_slice without_final_columns(struct fl_slice text)
{
	struct fl_slice before = text;
	struct fl_slice word = fl_take_last_word(&before);
	u64 address;

	/* Of the data, and of the code. */
	for (int i = 0; i < 2 && fl_slice_size(before) && is_page_size(word); i++) {
		text = before;
		word = fl_take_last_word(&before);
	}
	if (word.end - fl_slice_trim_end(before).end == PHYSICAL_ADDRESS_WIDTH &&
	    word.start - fl_slice_trim_end(before).end > 1 && fl_take_hex(&word, &address) &&
	    !fl_slice_size(word))
		text = before;
	return fl_slice_trim_end(text);
}

struct fl_slice fl_perf_without_extras(struct fl_slice text)
{
	struct fl_slice rest = text;

	/* The usual line ends in a frame's file. So can `ipc` and `disasm`, but after a label. */
	if (likely(fl_slice_last(text) == ')' && !fl_slice_search(text, ": ")))
		return text;
	while (fl_slice_size(rest)) {
		const char *end = rest.start;
		bool disassembly = fl_slice_starts(rest, "\t\t");

		if (starts_extras(fl_take_word(&rest)) || disassembly)
			return (struct fl_slice){ text.start, end };
	}
	return without_final_columns(text);
}

/* What `-F +srcline` puts under a frame: "  file.c:12" or "  libc.so.6[1234]". */
static bool is_source_place(struct fl_slice line)
{
	const char *colon = fl_slice_find_last(line, ':');

	if (!fl_take_literal(&line, "  ") || fl_is_blank(fl_slice_first(line)))
		return false;
	if (fl_slice_ends(line, " (inlined)"))
		return true;
	return (fl_slice_last(line) == ']' && !fl_slice_search(line, " [")) ||
	       (colon && fl_slice_is_number((struct fl_slice){ colon + 1, line.end }));
}

/* `-F +srccode`: "|12       return 0;". */
static bool is_source_text(struct fl_slice line)
{
	return fl_take_literal(&line, "|") && fl_is_digit(fl_slice_first(line)) &&
	       fl_slice_is_number(fl_take_word(&line));
}

/* `-F +brstackinsn`: "\tmain+12:", and then "\tADDRESS\tinsn: 89 45 fc" for each instruction. */
static bool is_branch_listing(struct fl_slice line)
{
	u64 address;

	if (!fl_take_literal(&line, "\t"))
		return false;
	if (fl_take_hex(&line, &address) && fl_slice_first(line) == '\t')
		return true;
	return (fl_slice_last(line) == ':' && !fl_is_blank(fl_slice_first(line))) ||
	       fl_slice_starts(line, "... not reaching sample") ||
	       fl_slice_starts(line, "mismatch of LBR data");
}

bool fl_perf_is_extra_line(struct fl_slice line)
{
	struct fl_slice rest;

	if (is_source_text(line) || is_branch_listing(line))
		return true;
	rest = fl_perf_without_extras(line);
	return !fl_slice_size(rest) || is_source_place(rest);
}
