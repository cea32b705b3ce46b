/* SPDX-License-Identifier: GPL-2.0 */
/* Options are declared in tables, from which both the parser and --help work. */
#ifndef FL_CLI_OPTIONS_H
#define FL_CLI_OPTIONS_H

#include "base/alloc.h"
#include "base/error.h"

struct fl_option;

/* Store @text (NULL for a flag) in @option->target. A complaint need not name the option. */
typedef enum fl_status fl_option_parser(const struct fl_option *option, const char *text,
					struct fl_error *err);

/* A table of these ends with {}. */
struct fl_option {
	const char *name; /* without its dashes */
	char letter; /* or 0 */
	const char *argument; /* "FILE" and the like, for --help; NULL for a flag */
	fl_option_parser *parse;
	void *target;
	const char *help; /* a phrase, in lower case and with no full stop; it is wrapped to fit */
	const char *const *choices; /* ends in NULL; --help lists them */
};

struct fl_strings {
	const char **items;
	size_t count;
	size_t capacity;
};

/* Beside each parser is the type of its target. */
fl_option_parser fl_parse_flag; /* bool */
fl_option_parser fl_parse_string; /* const char * */
fl_option_parser fl_parse_strings; /* struct fl_strings: the option can be repeated */
fl_option_parser fl_parse_choice; /* an enum or int: the index in @choices */
fl_option_parser fl_parse_set; /* u32: the bit of each index in @choices; it takes a list */
fl_option_parser fl_parse_position; /* size_t: for a flag, how many operands came before it */
fl_option_parser fl_parse_number; /* u64 */
fl_option_parser fl_parse_positive; /* u64, not 0 */
fl_option_parser fl_parse_size; /* u64 bytes: "4096", "64K", "4M", "1G" */
fl_option_parser fl_parse_duration; /* u64 ns: "50us", "1.5ms"; the unit is required */
fl_option_parser fl_parse_seconds; /* u64 ns: the same, but a bare number is seconds */
fl_option_parser fl_parse_percent; /* double, not negative: "10", "2.5%" */

/* For a parser of lists: hand each item of @text, which has commas between them, to @parse_item. */
enum fl_status fl_parse_list(const struct fl_option *option, const char *text,
			     fl_option_parser *parse_item, struct fl_error *err);

/* For operands, and for parsers of a command's own. False unless all of @text is read. */
bool fl_read_number(const char *text, u64 *value);
/* A bare number is in units of @bare_unit_ns; with 0 there, it is refused. */
bool fl_read_duration(const char *text, u64 bare_unit_ns, u64 *ns);

/*
 * Parse @argv, which ends in NULL and starts after the command's name, against the NULL-ended
 * list of @tables. Options and operands can be mixed, unless @operand_ends_options.
 *
 * FL_OK       @operands holds the rest of the arguments, and a NULL after the last.
 * FL_END      --help was asked for.
 * FL_E_USAGE  @err says what is wrong.
 */
enum fl_status fl_parse_options(char **argv, const struct fl_option *const *tables,
				bool operand_ends_options, struct fl_strings *operands,
				struct fl_error *err);

#endif
