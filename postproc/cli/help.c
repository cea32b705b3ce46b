// SPDX-License-Identifier: GPL-2.0
#include "cli/help.h"

#include "cli/shared_options.h"

#define WIDTH 79
#define HELP_COLUMN 26

/* The cursor is at @indent already. */
static void print_wrapped(FILE *out, const char *text, int indent)
{
	int column = indent;

	while (*text) {
		int gap = (int)strspn(text, " ");
		int length = (int)strcspn(text + gap, " \n");

		if (*text == '\n' || (column > indent && column + gap + length > WIDTH)) {
			fprintf(out, "\n%*s", indent, "");
			column = indent;
			text += gap ?: 1;
			continue;
		}
		column += fprintf(out, "%.*s", gap + length, text);
		text += gap + length;
	}
	fputc('\n', out);
}

static void print_heading(FILE *out, const char *heading)
{
	fprintf(out, "\n%s%s:%s\n", fl_style(out, FL_BOLD), heading, fl_style(out, FL_PLAIN));
}

static void print_option(FILE *out, const struct fl_option *option)
{
	struct fl_buf help = {};
	int column = fprintf(out, "  ");

	if (option->letter)
		column += fprintf(out, "-%c, ", option->letter);
	column += fprintf(out, "--%s", option->name);
	if (option->argument)
		column += fprintf(out, " %s", option->argument);
	if (column > HELP_COLUMN - 2) {
		fputc('\n', out);
		column = 0;
	}
	fprintf(out, "%*s", HELP_COLUMN - column, "");

	fl_buf_add_string(&help, option->help);
	for (size_t i = 0; option->choices && option->choices[i]; i++)
		fl_buf_printf(&help, "%s%s", i ? ", " : ": ", option->choices[i]);
	print_wrapped(out, fl_buf_string(&help), HELP_COLUMN);
	fl_buf_deinit(&help);
}

static void print_options(FILE *out, const struct fl_option *options)
{
	for (; options && options->name; options++)
		print_option(out, options);
}

static void print_examples(FILE *out, const struct fl_example *examples)
{
	print_heading(out, "Examples");
	for (; examples && examples->command; examples++)
		fprintf(out, "  %s# %s%s\n  %s\n", fl_style(out, FL_DIM), examples->purpose,
			fl_style(out, FL_PLAIN), examples->command);
}

void fl_help_command(FILE *out, const struct fl_command *command)
{
	static const struct fl_option help = { "help", 'h', .help = "show this help" };

	fprintf(out, "Usage: faultline %s %s\n\n", command->name, command->usage);
	print_wrapped(out, command->description ?: command->summary, 0);

	print_heading(out, "Options");
	print_options(out, command->options);
	if (command->flags & FL_TAKES_FORMAT)
		print_options(out, fl_format_options);
	print_option(out, &help);
	if (command->flags & FL_TAKES_FILTERS) {
		print_heading(out, "Filters");
		print_options(out, fl_filter_options);
	}
	if (command->flags & FL_TAKES_INPUT) {
		print_heading(out, "Input");
		print_options(out, fl_input_options);
	}
	print_examples(out, command->examples);
}

void fl_help_overview(FILE *out, const struct fl_command *const *commands)
{
	static const struct fl_example examples[] = {
		{ "Record a build", "sudo faultline record -- make" },
		{ "See where its fault and exec time went", "faultline report" },
		{ "Read the story of its slowest fault", "faultline explain" },
		{},
	};

	fputs("Usage: faultline COMMAND [OPTIONS] [FILE...]\n"
	      "       faultline --help | --version\n\n",
	      out);
	print_wrapped(
		out,
		"Shows where page-fault and exec time went, and why. FILE defaults to " FL_DEFAULT_FILE
		", - is standard input, and a file's format is found from its "
		"content.",
		0);
	print_heading(out, "Commands");
	for (; *commands; commands++)
		fprintf(out, "  %-10s %s\n", (*commands)->name, (*commands)->summary);
	print_examples(out, examples);
	fputs("\n'faultline COMMAND --help' has a command's options and examples.\n", out);
}
