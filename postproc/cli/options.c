// SPDX-License-Identifier: GPL-2.0
/*
 * getopt_long() is not used because it accepts abbreviations, which would break a user's script
 * whenever an option was added, and has no way to suggest a spelling.
 */
#include "cli/options.h"

#include "cli/suggest.h"

struct parser {
	char **next;
	const struct fl_option *const *tables;
	const struct fl_strings *operands;
	struct fl_error *err;
};

#define for_each_option(option, tables)                                        \
	for (const struct fl_option *const *table = (tables); *table; table++) \
		for (const struct fl_option *option = *table; option->name; option++)

/* apply() has stored the position already, since only the parser knows it. */
enum fl_status fl_parse_position(const struct fl_option *option, const char *text,
				 struct fl_error *err)
{
	return *(size_t *)option->target ? FL_OK : fl_fail(err, FL_E_USAGE, "no file is before it");
}

/* @value is what was joined to the option's name, or NULL. */
static enum fl_status apply(struct parser *parser, const struct fl_option *option,
			    const char *value)
{
	struct fl_error why;

	if (!option->argument && value)
		return fl_fail(parser->err, FL_E_USAGE, "--%s takes no value", option->name);
	if (option->argument && !value) {
		if (!*parser->next)
			return fl_fail(parser->err, FL_E_USAGE, "--%s needs a value: --%s %s",
				       option->name, option->name, option->argument);
		value = *parser->next++;
	}
	if (option->parse == fl_parse_position)
		*(size_t *)option->target = parser->operands->count;
	if (option->parse(option, value, &why))
		return fl_fail(parser->err, FL_E_USAGE, "--%s: %s", option->name, why.text);
	return FL_OK;
}

static enum fl_status refuse(struct parser *parser, const char *dashes, const char *word)
{
	char *name = fl_asprintf("%.*s", (int)strcspn(word, "="), word);
	struct fl_suggestion suggestion = { .typed = name };

	fl_suggest(&suggestion, "help");
	for_each_option(option, parser->tables)
		fl_suggest(&suggestion, option->name);
	if (suggestion.best)
		fl_fail(parser->err, FL_E_USAGE, "unknown option '%s%s'; did you mean --%s?",
			dashes, name, suggestion.best);
	else
		fl_fail(parser->err, FL_E_USAGE, "unknown option '%s%s'", dashes, name);
	free(name);
	return FL_E_USAGE;
}

static enum fl_status parse_long(struct parser *parser, const char *word)
{
	size_t length = strcspn(word, "=");

	if (!strcmp(word, "help"))
		return FL_END;
	for_each_option(option, parser->tables)
		if (!strncmp(option->name, word, length) && !option->name[length])
			return apply(parser, option, word[length] ? word + length + 1 : NULL);
	return refuse(parser, "--", word);
}

static const struct fl_option *find_letter(const struct parser *parser, char letter)
{
	for_each_option(option, parser->tables)
		if (option->letter == letter)
			return option;
	return NULL;
}

static enum fl_status parse_letters(struct parser *parser, const char *word)
{
	enum fl_status status = FL_OK;

	if (!strcmp(word, "h"))
		return FL_END;
	for (const char *letter = word; *letter && !status; letter++) {
		const struct fl_option *option = find_letter(parser, *letter);

		if (!option)
			return refuse(parser, "-", word);
		if (option->argument)
			return apply(parser, option, letter[1] ? letter + 1 : NULL);
		status = apply(parser, option, NULL);
	}
	return status;
}

enum fl_status fl_parse_options(char **argv, const struct fl_option *const *tables,
				bool operand_ends_options, struct fl_strings *operands,
				struct fl_error *err)
{
	struct parser parser = { argv, tables, operands, err };
	enum fl_status status = FL_OK;
	bool options_ended = false;

	while (*parser.next && !status) {
		const char *word = *parser.next++;

		if (options_ended || word[0] != '-' || !word[1]) {
			*fl_vec_push(operands) = word;
			options_ended |= operand_ends_options;
		} else if (!strcmp(word, "--")) {
			options_ended = true;
		} else if (word[1] == '-') {
			status = parse_long(&parser, word + 2);
		} else {
			status = parse_letters(&parser, word + 1);
		}
	}
	*fl_vec_push(operands) = NULL;
	operands->count--;
	return status;
}
