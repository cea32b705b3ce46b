/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A command is a file cmd_NAME.c that defines fl_cmd_NAME, and a line in command_list.h. One
 * command runs in a process, so its options' targets can be static.
 */
#ifndef FL_CLI_COMMAND_H
#define FL_CLI_COMMAND_H

#include "cli/messages.h"
#include "cli/options.h"
#include "model/filter.h"
#include "event/reader.h"
#include "output/table/table.h"

#define FL_DEFAULT_FILE "faultline.data"

enum fl_exit { FL_EXIT_OK, FL_EXIT_FAILED, FL_EXIT_USAGE, FL_EXIT_REGRESSION };

enum fl_command_flags {
	FL_TAKES_FORMAT = BIT(0), /* --format */
	FL_TAKES_FILTERS = BIT(1), /* --pid, --comm, --kind, --file and the rest */
	FL_TAKES_INPUT = BIT(2), /* --symfs, --kallsyms, --event, --image, --threads */
	FL_TAKES_ALL = FL_TAKES_FORMAT | FL_TAKES_FILTERS | FL_TAKES_INPUT,
	/* Its operands are a command line, so the first of them ends our options. */
	FL_RUNS_PROGRAM = BIT(3),
};

/* The operands, and the options that commands share. */
struct fl_args {
	struct fl_context *context;
	const char **operands; /* a NULL follows the last */
	size_t operand_count;
	enum fl_table_format format;
	struct fl_filter filter;
	struct fl_read_options read;
};

struct fl_example {
	const char *purpose; /* a phrase that starts with a capital */
	const char *command; /* all of it, "faultline" included */
};

struct fl_command {
	const char *name;
	const char *summary; /* for the list of commands; under 64 characters, no full stop */
	const char *usage; /* what follows the name: "[OPTIONS] [FILE...]" */
	const char *description; /* sentences, wrapped to fit; "\n" starts a new line */
	const struct fl_option *options; /* its own, or NULL */
	const struct fl_example *examples; /* ends with {} */
	u32 flags;
	/* What to try when memory runs out, where the usual filters are not the answer; or NULL. */
	const char *to_use_less_memory;
	/* Returns the exit status. The caller flushes standard output, and reports a failure. */
	int (*run)(struct fl_args *args);
};

#define FL_COMMAND(name) extern const struct fl_command fl_cmd_##name;
#include "cli/command_list.h"
#undef FL_COMMAND

/* The exit status for @status. For a failure, it first prints @err. */
int fl_exit_status(enum fl_status status, const struct fl_error *err);

/* Print a complaint about the command line, and return FL_EXIT_USAGE. */
int fl_usage_error(const char *fmt, ...) FL_PRINTF(1, 2);

#endif
