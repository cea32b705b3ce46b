// SPDX-License-Identifier: GPL-2.0
#include "cli/cmd_top_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/cmd_top_link.h"
#include "dump/page.h"
#include "output/top/screen.h"

#define STANDARD_STREAMS 3
/* The screen does not stay empty for a whole interval. */
#define FIRST_FRAME_NS (FL_NS_PER_SEC / 4)
/* Pages go to the analyst early once this part of the history is unread. */
#define EARLY_PART 8

struct message {
	enum fl_severity severity;
	const char *text; /* interned */
};

struct top {
	const struct fl_top_options *options;
	struct fl_top_choice choice;
	struct fl_context *outer; /* it prints, which must wait while there is a screen */
	struct fl_context context;
	FL_VEC(struct message) held_messages;

	struct fl_recorder recorder;
	struct fl_history history;
	struct fl_link link;
	u64 interval_start_ns; /* in the recording */
	u64 due_ns; /* by fl_now_ns() */

	bool on_terminal;
	struct fl_screen *screen; /* NULL if the view is printed */
	bool quit;
	struct fl_buf unprinted;
	size_t printed;
};

static void report(struct fl_context *context, enum fl_severity severity, const char *text)
{
	struct top *top = container_of(context, struct top, context);

	if (!top->screen) {
		top->outer->report(top->outer, severity, text);
		return;
	}
	fl_screen_say(top->screen, severity, text);
	*fl_vec_push(&top->held_messages) = (struct message){ severity, fl_intern(context, text) };
}

/* The command must not draw on the screen, take its keys, or write among the printed tables. */
static enum fl_status init_recorder(struct top *top, struct fl_error *err)
{
	const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	int saved[STANDARD_STREAMS];
	enum fl_status status;

	for (int fd = 0; fd < STANDARD_STREAMS; fd++) {
		saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
		if (top->on_terminal && isatty(fd))
			dup2(null, fd);
	}
	if (!top->on_terminal)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	status = fl_recorder_init(&top->recorder, &top->context, &top->options->record, err);
	for (int fd = 0; fd < STANDARD_STREAMS; fd++) {
		dup2(saved[fd], fd);
		close(saved[fd]);
	}
	close(null);
	return status;
}

static void describe_target(struct fl_buf *out, const struct fl_target *target)
{
	if (target->everything)
		fl_buf_add_string(out, "all tasks");
	if (target->cgroup)
		fl_buf_printf(out, "cgroup %s", target->cgroup);
	fl_vec_for_each(pid, &target->pids)
		fl_buf_printf(out, "%s%d", out->size ? "," : "pid ", *pid);
	for (char *const *word = target->command; fl_target_is_command(target) && *word; word++)
		fl_buf_printf(out, "%s%s", out->size ? " " : "", *word);
}

/* With ncurses's handlers, a resize would interrupt the system calls of a helper. */
static void drop_screen_handlers(void)
{
	signal(SIGWINCH, SIG_DFL);
	signal(SIGTSTP, SIG_DFL);
}

static void open_screen(struct top *top)
{
	struct fl_buf target = {};

	describe_target(&target, &top->options->record.target);
	top->screen = fl_screen_create(stdin, stdout, fl_buf_string(&target), &top->choice);
	fl_buf_deinit(&target);
	if (!top->screen) {
		drop_screen_handlers();
		fl_notice(&top->context,
			  "TERM names no terminal that can show the view, so tables are printed");
		return;
	}
	pthread_atfork(NULL, NULL, drop_screen_handlers);
	/* The quit key would leave the terminal as ncurses has set it. */
	signal(SIGQUIT, SIG_IGN);
}

/* What the screen was told stays in the terminal, and totals for the whole run will follow it. */
static void close_screen(struct top *top)
{
	if (!top->screen)
		return;
	fl_screen_destroy(top->screen, &top->choice);
	drop_screen_handlers();
	top->screen = NULL;
	top->choice.period = FL_TOP_WHOLE_RUN;
	fl_vec_for_each(message, &top->held_messages)
		report(&top->context, message->severity, message->text);
	fl_vec_deinit(&top->held_messages);
}

static enum fl_status ask(struct top *top, enum fl_wanted_answer wanted, bool last,
			  struct fl_error *err)
{
	struct fl_session *session = &top->recorder.session;
	const struct fl_tsc_clock clock = fl_clock_of(&session->info);
	/* The totals are read first, so that the flush hands over all that came before them. */
	struct fl_analyst_question question = {
		.totals = fl_session_totals(session),
		.interval_start_ns = top->interval_start_ns,
		.last = last,
		.wanted = wanted,
		.choice = top->choice,
	};

	question.choice.width = fl_terminal_width(stdout);
	fl_session_flush(session);
	if (wanted != FL_WANT_NOTHING)
		top->interval_start_ns = fl_ticks_to_ns(&clock, question.totals.end_time);
	if (question.totals.untraced_tasks)
		fl_warn(&top->context, "some threads are not traced; raise --max-tasks");
	return fl_session_drain(session, &top->history.sink, err) ?:
		       fl_link_ask(&top->link, &question, err);
}

/* While the analyst or the reader of our output is behind, the interval only grows longer. */
static bool can_ask_for_figures(const struct top *top)
{
	return !top->link.asking && !top->unprinted.size;
}

static enum fl_status ask_if_due(struct top *top, struct fl_error *err)
{
	const u64 now_ns = fl_now_ns(), interval_ns = top->options->interval_ns;

	if (can_ask_for_figures(top) && now_ns >= top->due_ns) {
		top->due_ns += interval_ns;
		if (top->due_ns < now_ns + interval_ns / 2)
			top->due_ns = now_ns + interval_ns;
		return ask(top, top->screen ? FL_WANT_FRAME : FL_WANT_PRINTED, false, err);
	}
	if (!top->link.asking && top->history.unread_size >= top->history.max_size / EARLY_PART)
		return ask(top, FL_WANT_NOTHING, false, err);
	return FL_OK;
}

static enum fl_status take_answer(struct top *top, struct fl_error *err)
{
	const struct fl_buf *answer = &top->link.answer;
	const enum fl_status status = fl_link_step(&top->link, err);

	if (status != FL_END)
		return status;
	if (top->link.question.wanted == FL_WANT_PRINTED)
		fl_buf_add(&top->unprinted, answer->data, answer->size);
	else if (top->link.question.wanted == FL_WANT_FRAME && top->screen)
		fl_screen_take_frame(top->screen,
				     fl_cursor_over(answer->data, answer->size, "frame", 0));
	return FL_OK;
}

static void quit(struct top *top)
{
	top->quit = top->recorder.over = true;
	top->recorder.watch.signal_to_pass_on = SIGTERM;
}

/* No more than a pipe that is ready takes without waiting. */
static enum fl_status print_some(struct top *top, struct fl_error *err)
{
	const ssize_t size = write(STDOUT_FILENO, top->unprinted.data + top->printed,
				   FL_MIN(top->unprinted.size - top->printed, PIPE_BUF));

	if (size < 0 && errno != EPIPE)
		return fl_fail_errno(err, "standard output");
	if (size < 0)
		quit(top);
	else
		top->printed += size;
	if (size < 0 || top->printed == top->unprinted.size)
		top->unprinted.size = top->printed = 0;
	return FL_OK;
}

static void read_keys(struct top *top)
{
	for (enum fl_screen_request request; (request = fl_screen_read_keys(top->screen));) {
		if (request == FL_SCREEN_QUIT) {
			quit(top);
			return;
		}
		fl_screen_say(top->screen, FL_NOTICE, "saving recent history...");
		fl_history_save(&top->history, "the key w in faultline top");
	}
}

/* The recorder watches one descriptor for us. While others matter too, the sleep is short. */
static enum fl_status sleep_and_serve(struct top *top, struct fl_error *err)
{
	const bool saving = fl_history_go_on_saving(&top->history);
	struct pollfd awaited = { top->screen ? STDIN_FILENO : -1, POLLIN, 0 };
	u64 ns = FL_LINK_PERIOD_NS;

	if (top->unprinted.size)
		awaited = (struct pollfd){ STDOUT_FILENO, POLLOUT, 0 };
	else if (top->link.asking)
		awaited = fl_link_awaited(&top->link);
	else if (!saving)
		ns = top->due_ns - FL_MIN(top->due_ns, fl_now_ns());
	if (fl_recorder_wait(&top->recorder, ns, &awaited))
		fl_history_save(&top->history, "SIGUSR2");
	if (awaited.fd == STDIN_FILENO && awaited.revents & ~POLLIN)
		quit(top);
	else if (top->screen)
		read_keys(top);
	return awaited.fd == STDOUT_FILENO && awaited.revents ? print_some(top, err) : FL_OK;
}

static enum fl_status follow(struct top *top, struct fl_error *err)
{
	const u64 interval_ns = top->options->interval_ns;
	enum fl_status status = FL_OK;

	top->due_ns = fl_now_ns() +
		      (top->screen ? FL_MIN(interval_ns, FIRST_FRAME_NS) : interval_ns);
	while (!status && !top->recorder.over) {
		status = fl_session_drain(&top->recorder.session, &top->history.sink, err);
		status = status ?: take_answer(top, err);
		status = status ?: ask_if_due(top, err);
		status = status ?: sleep_and_serve(top, err);
	}
	return status;
}

static enum fl_status await_answer(struct top *top, struct fl_error *err)
{
	enum fl_status status = FL_OK;

	while (!status && top->link.asking) {
		struct pollfd answer = fl_link_awaited(&top->link);

		poll(&answer, 1, FL_LINK_PERIOD_NS * 1000 / FL_NS_PER_SEC);
		status = take_answer(top, err);
	}
	return status;
}

static void warn_of_gaps(struct top *top)
{
	const struct fl_totals totals = fl_session_totals(&top->recorder.session);

	fl_recorder_warn_of_gaps(&top->recorder, &totals);
	if (top->history.overran)
		fl_warn(&top->context, "events came faster than they could be added up; raise "
				       "--history, or use 'faultline record'");
}

static enum fl_status run(struct top *top, struct fl_error *err)
{
	enum fl_status status = fl_link_init(&top->link, &top->history, top->options->slow_ns, err);

	if (!status) {
		fl_recorder_run_command(&top->recorder);
		status = follow(top, err);
	}
	if (status)
		quit(top);
	fl_recorder_stop(&top->recorder);
	close_screen(top);
	fl_history_finish_saving(&top->history);
	/* The analyst or our reader may be slow, and from here on a signal can simply end us. */
	fl_watch_deinit(&top->recorder.watch);
	status = status ?: fl_child_check(&top->recorder.child, err);
	status = status ?: await_answer(top, err);
	status = status ?: ask(top, FL_WANT_PRINTED, true, err);
	status = status ?: await_answer(top, err);
	if (!status)
		warn_of_gaps(top);
	return status;
}

enum fl_status fl_top(struct fl_context *context, const struct fl_top_options *options,
		      int *exit_status, struct fl_error *err)
{
	struct top top = {
		.options = options,
		.choice = options->choice,
		.outer = context,
		.context.report = report,
		.on_terminal = options->choice.format == FL_FORMAT_TEXT && isatty(STDIN_FILENO) &&
			       isatty(STDOUT_FILENO),
	};
	enum fl_status status = init_recorder(&top, err);

	fl_history_init(&top.history, &top.recorder, options->history_size);
	if (!status && top.on_terminal)
		open_screen(&top);
	status = status ?: fl_recorder_start(&top.recorder, err) ?: run(&top, err);
	close_screen(&top);
	fl_link_deinit(&top.link);
	fl_session_close(&top.recorder.session);
	fl_history_deinit(&top.history);
	while (!status && top.unprinted.size)
		status = print_some(&top, err);
	*exit_status = fl_recorder_deinit(&top.recorder);
	if (top.quit)
		*exit_status = 0;
	fl_buf_deinit(&top.unprinted);
	fl_context_deinit(&top.context);
	return status;
}
