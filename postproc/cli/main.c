// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/temporary.h"
#include "cli/help.h"
#include "cli/outfile.h"
#include "cli/shared_options.h"
#include "cli/suggest.h"

static const struct fl_command *const commands[] = {
#define FL_COMMAND(name) &fl_cmd_##name,
#include "cli/command_list.h"
	NULL,
};

/* For fl_out_of_memory(), which any allocation can call. */
static struct fl_context context;
static const struct fl_command *running;
static size_t running_input_count;

/* Complains if there is no such command. */
static const struct fl_command *find_command(const char *name)
{
	struct fl_suggestion suggestion = { .typed = name + strspn(name, "-") };

	for (size_t i = 0; commands[i]; i++) {
		if (!strcmp(name, commands[i]->name))
			return commands[i];
		fl_suggest(&suggestion, commands[i]->name);
	}
	fl_suggest(&suggestion, "help");
	fl_suggest(&suggestion, "version");
	if (suggestion.best)
		fl_message("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
	else if (!access(name, R_OK))
		fl_message("'%s' is a file, not a command; try 'faultline report %s'", name, name);
	else
		fl_message("unknown command '%s'; 'faultline --help' lists them", name);
	return NULL;
}

static enum fl_status parse(const struct fl_command *command, char **argv,
			    struct fl_strings *operands, struct fl_error *err)
{
	const struct fl_option *tables[5] = {};
	size_t count = 0;

	if (command->options)
		tables[count++] = command->options;
	if (command->flags & FL_TAKES_FORMAT)
		tables[count++] = fl_format_options;
	if (command->flags & FL_TAKES_FILTERS)
		tables[count++] = fl_filter_options;
	if (command->flags & FL_TAKES_INPUT)
		tables[count++] = fl_input_options;
	return fl_parse_options(argv, tables, command->flags & FL_RUNS_PROGRAM, operands, err);
}

static int run_command(const struct fl_command *command, char **argv)
{
	struct fl_strings operands = {};
	struct fl_args args;
	struct fl_error err;
	enum fl_status status = parse(command, argv, &operands, &err);
	int exit_status;

	if (status == FL_END) {
		fl_help_command(stdout, command);
		exit_status = FL_EXIT_OK;
	} else if (status) {
		exit_status = fl_usage_error("%s (see 'faultline %s --help')", err.text,
					     command->name);
	} else {
		exit_status = fl_exit_status(fl_shared_options_get(&args, &err), &err);
		args.context = &context;
		args.operands = operands.items;
		args.operand_count = operands.count;
		running = command;
		running_input_count = operands.count;
		if (!exit_status)
			exit_status = command->run(&args);
	}
	fl_vec_deinit(&operands);
	return exit_status;
}

static bool asks_for(const char *word, const char *name, const char *short_form)
{
	return !strcmp(word + (strncmp(word, "--", 2) ? 0 : 2), name) || !strcmp(word, short_form);
}

static int dispatch(int argc, char **argv)
{
	const struct fl_command *command;
	bool help;

	if (argc < 2) {
		fl_help_overview(stderr, commands);
		return FL_EXIT_USAGE;
	}
	if (asks_for(argv[1], "version", "-V")) {
		puts("faultline " FL_VERSION);
		return FL_EXIT_OK;
	}
	help = asks_for(argv[1], "help", "-h");
	if (help && (argc == 2 || asks_for(argv[2], "help", "-h"))) {
		fl_help_overview(stdout, commands);
		return FL_EXIT_OK;
	}
	command = find_command(argv[help ? 2 : 1]);
	if (!command)
		return FL_EXIT_USAGE;
	if (!help)
		return run_command(command, argv + 2);
	fl_help_command(stdout, command);
	return FL_EXIT_OK;
}

void fl_out_of_memory(void)
{
	const char *advice = running ? running->to_use_less_memory : NULL;
	bool reads_inputs = running && (running->flags & FL_TAKES_INPUT);

	if (!advice && running && (running->flags & FL_TAKES_FILTERS))
		advice =
			"take a stretch of time with --from and --until, or some tasks with --pid or --comm";
	fl_temporary_abandon(&context);
	/* Standard error has no buffer, so this needs no memory. */
	fprintf(stderr, "faultline: out of memory%s%s%s\n", advice ? "; " : "", advice ?: "",
		reads_inputs && running_input_count > 1 ? "; or give fewer files at once" : "");
	_exit(FL_EXIT_FAILED);
}

int main(int argc, char **argv)
{
	int exit_status;

	/* A parent that ignores SIGPIPE would leave us working for a reader that has gone. */
	signal(SIGPIPE, SIG_DFL);
	fl_messages_attach(&context);
	fl_shared_options_init();
	exit_status = dispatch(argc, argv);
	fl_progress_clear(&context);
	if (fl_all_written(stdout) || errno == EPIPE)
		return exit_status;
	fl_message("standard output: %s", strerror(errno));
	return FL_EXIT_FAILED;
}
