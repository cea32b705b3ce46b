// SPDX-License-Identifier: GPL-2.0
#include "record/recorder.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "dump/info.h"
#include "record/functions.h"
#include "record/module.h"

#define RECORDER_NICE (-20)
/* A parent hears of an exit just before the child's last switch, which is where it is recorded. */
#define EXIT_GRACE_US 2000
#define CHECK_PERIOD_NS FL_NS_PER_SEC

const char *const fl_hook_names[] = { "auto", "direct", "kretprobe", NULL };
const char *const fl_stacks_names[] = { "auto", "all", "none", NULL };

/* After the fork, so that the command inherits none of this. */
static void prepare_process(void)
{
	struct rlimit files;

	/* The rings must be emptied even while the job has every CPU. */
	setpriority(PRIO_PROCESS, 0, RECORDER_NICE);
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	/* A file size limit, or a pipe with no reader, should be a failed write like any other. */
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
}

static enum fl_status watch_target(struct fl_recorder *recorder, struct fl_error *err)
{
	enum fl_status status = fl_watch_init(&recorder->watch, err);

	if (recorder->child.pid)
		return status ?: fl_watch_process(&recorder->watch, recorder->child.pid, err);
	fl_vec_for_each(pid, &recorder->options->target.pids)
		status = status ?: fl_watch_process(&recorder->watch, *pid, err);
	return status;
}

enum fl_status fl_recorder_init(struct fl_recorder *recorder, struct fl_context *context,
				const struct fl_record_options *options, struct fl_error *err)
{
	const struct fl_target *target = &options->target;
	enum fl_status status = fl_check_root(err);

	*recorder = (struct fl_recorder){
		.context = context,
		.options = options,
		.cgroup = -1,
		.old_nice = getpriority(PRIO_PROCESS, 0),
	};
	fl_session_init(&recorder->session, context);
	if (!status && target->cgroup)
		status = fl_open_cgroup(target->cgroup, &recorder->cgroup, err);
	if (!status && target->command)
		status = fl_child_fork(&recorder->child, target->command, target->user, err);
	if (status)
		return status;
	prepare_process();
	status = watch_target(recorder, err) ?: fl_session_open(&recorder->session, err);
	if (!status)
		fl_settings_init(&recorder->settings, target, recorder->cgroup);
	return status;
}

static u32 recording_flags(const struct fl_record_options *options)
{
	return FL_RECORD_OPERATIONS | FL_RECORD_CAUSES | FL_RECORD_IDENTITY | FL_RECORD_MARKS |
	       FL_RECORD_RENEW_FILES | (options->no_argv ? 0 : FL_RECORD_ARGUMENTS) |
	       (options->stacks == FL_STACKS_NONE ? 0 : FL_RECORD_STACKS) |
	       (options->stacks == FL_STACKS_ALL ? FL_RECORD_ALL_STACKS : 0) |
	       (options->reads ? FL_RECORD_READS : 0) |
	       (options->all_waits ? FL_RECORD_ALL_WAITS : 0) |
	       (options->flight ? FL_RECORD_OVERWRITE : 0);
}

static struct fl_setup make_setup(const struct fl_recorder *recorder,
				  const struct fl_buf *functions)
{
	const struct fl_record_options *options = recorder->options;
	const struct fl_target *target = &options->target;
	u64 pages = (options->buffer_size + FL_PAGE_SIZE - 1) / FL_PAGE_SIZE;
	u32 default_tasks = target->everything || target->cgroup ? FL_DEFAULT_TASKS_SYSTEM_WIDE :
								   FL_DEFAULT_TASKS;
	struct fl_setup setup = {
		.size = sizeof(setup),
		.target_flags = (target->tree ? FL_TARGET_TREE : 0) |
				(target->cgroup ? FL_TARGET_CGROUP : 0),
		.config = {
			.version = FL_FORMAT_VERSION,
			.flags = recording_flags(options),
			.hook = options->hook,
			.sample_hz = options->sample_hz,
			.ring_pages = FL_MAX(pages, FL_MIN_RING_PAGES),
			.max_tasks = options->max_tasks ?: default_tasks,
			.max_files = options->max_files,
			.pid = fl_target_is_command(target) ? recorder->child.pid : 0,
			.trigger_ns = options->trigger_ns,
			.functions = (uintptr_t)functions->data,
			.functions_size = functions->size,
		},
		.pids = (uintptr_t)target->pids.items,
		.pid_count = target->pids.count,
		.cgroup_fd = target->cgroup ? recorder->cgroup : 0,
	};

	snprintf(setup.trigger_mark, sizeof(setup.trigger_mark), "%s", options->trigger_mark ?: "");
	return setup;
}

static void warn_of_start(const struct fl_recorder *recorder)
{
	const struct fl_target *target = &recorder->options->target;
	const struct fl_info *info = &recorder->session.info;
	size_t children = target->tree ? 0 : fl_target_other_children(target);

	if (info->direct_error)
		fl_warn(recorder->context, "using the slower kretprobe hook: %s",
			fl_fallback_reason(info));
	if (info->unprobed[0])
		fl_warn(recorder->context,
			"these cannot be probed in this kernel, so what they would show is "
			"missing: %s",
			info->unprobed);
	if (children)
		fl_warn(recorder->context,
			"%zu child %s already running, and left out; add --tree to record %s",
			children, children == 1 ? "process is" : "processes are",
			children == 1 ? "it" : "them");
}

enum fl_status fl_recorder_start(struct fl_recorder *recorder, struct fl_error *err)
{
	const struct fl_record_options *options = recorder->options;
	struct fl_buf functions = {};
	enum fl_status status = FL_OK;

	if (options->calls)
		status = fl_functions_choose(recorder->context, &functions, options->globs,
					     options->glob_count, err);
	if (!status) {
		const struct fl_setup setup = make_setup(recorder, &functions);

		status = fl_session_start(&recorder->session, &setup, err);
	}
	fl_buf_deinit(&functions);
	if (!status)
		warn_of_start(recorder);
	if (!status && !options->flight && options->target.command)
		fl_session_map_rings(&recorder->session);
	return status;
}

void fl_recorder_run_command(struct fl_recorder *recorder)
{
	if (recorder->child.pid)
		fl_child_run(&recorder->child);
	recorder->checked_ns = fl_now_ns();
	recorder->deadline_ns = fl_add_saturating(recorder->checked_ns,
						  recorder->options->duration_ns ?: FL_UNKNOWN);
}

static void warn_of_silence(struct fl_context *context, u32 flags)
{
	if (flags & FL_TOTALS_KPROBES_OFF)
		fl_warn(context, "kprobes were switched off in debugfs kprobes/enabled, so events "
				 "are missing that no count includes; record again");
	if (flags & FL_TOTALS_FTRACE_OFF)
		fl_warn(context, "ftrace shut itself down, so events are missing that no count "
				 "includes; see dmesg, and reboot");
	if (flags & FL_TOTALS_SUSPENDED)
		fl_warn(context, "the recording ended when the machine was suspended");
}

/* For what nothing wakes us for. */
static void check_surroundings(struct fl_recorder *recorder)
{
	const u32 flags = fl_session_totals(&recorder->session).flags;

	warn_of_silence(recorder->context, flags);
	recorder->over |= (flags & FL_TOTALS_SUSPENDED) != 0;
	/* A service that restarts gets a new cgroup of the same name, which is not traced. */
	if (recorder->cgroup >= 0 && faccessat(recorder->cgroup, "cgroup.procs", F_OK, 0)) {
		fl_notice(recorder->context, "cgroup %s was removed, which ends the recording",
			  recorder->options->target.cgroup);
		recorder->over = true;
	}
}

bool fl_recorder_wait(struct fl_recorder *recorder, u64 ns, struct pollfd *other)
{
	struct fl_child *child = &recorder->child;
	struct pollfd fds[FL_MAX_WATCHED_FDS] = {
		other ? *other : (struct pollfd){ .fd = -1 },
		{ recorder->session.control, POLLIN, 0 },
		{ fl_file_table_awaited(&recorder->session.files), POLLIN, 0 },
		{ child->starting ? child->channel : -1, POLLIN, 0 },
	};
	enum fl_happening what;
	u64 now_ns = fl_now_ns();

	fl_settings_update(&recorder->settings, &recorder->session.files);
	what = fl_watch_wait(&recorder->watch, fds,
			     FL_MIN(now_ns + FL_MIN(ns, CHECK_PERIOD_NS), recorder->deadline_ns));
	if (other)
		other->revents = fds[0].revents;
	fl_child_update(child);
	if (what == FL_HAPPENED_EXIT) {
		fl_child_reap(child);
		usleep(EXIT_GRACE_US);
	}
	now_ns = fl_now_ns();
	recorder->over |= what == FL_HAPPENED_EXIT || what == FL_HAPPENED_INTERRUPT ||
			  child->failure.step || now_ns >= recorder->deadline_ns;
	if (now_ns - recorder->checked_ns >= CHECK_PERIOD_NS) {
		recorder->checked_ns = now_ns;
		check_surroundings(recorder);
	}
	return what == FL_HAPPENED_REQUEST;
}

void fl_recorder_stop(struct fl_recorder *recorder)
{
	fl_session_stop(&recorder->session);
	/* Only now, so that a fault which the user interrupted us to see is recorded as open. */
	if (recorder->child.pid && recorder->watch.signal_to_pass_on)
		kill(recorder->child.pid, recorder->watch.signal_to_pass_on);
}

void fl_recorder_warn_of_gaps(const struct fl_recorder *recorder, const struct fl_totals *totals)
{
	struct fl_context *context = recorder->context;
	bool path_too_long = false;

	warn_of_silence(context, totals->flags);
	if (totals->dropped)
		fl_warn(context, "the rings filled up; raise --buffer-size");
	if (totals->missed)
		fl_warn(context,
			"the kernel's probes missed %s events, as they do when many tasks are in "
			"one function or another probe is running; a larger buffer would not help",
			fl_format_count(totals->missed).text);
	if (totals->untraced_tasks)
		fl_warn(context,
			"the task table was full, so %s threads were not traced; raise --max-tasks",
			fl_format_count(totals->untraced_tasks).text);
	if (totals->unnamed_files)
		fl_warn(context,
			"the file table was full, so some files have no name; raise --max-files");
	fl_vec_for_each(file, &recorder->session.files.files)
		path_too_long |= (file->info.flags & FL_FILE_PATH_TOO_LONG) != 0;
	if (path_too_long)
		fl_warn(context, "some files have no name, as their paths are over %d bytes long",
			FL_PATH_MAX - 1);
}

int fl_recorder_deinit(struct fl_recorder *recorder)
{
	fl_session_deinit(&recorder->session);
	fl_settings_deinit(&recorder->settings);
	fl_watch_deinit(&recorder->watch);
	if (recorder->cgroup >= 0)
		close(recorder->cgroup);
	setpriority(PRIO_PROCESS, 0, recorder->old_nice);
	fl_child_reap(&recorder->child);
	return recorder->child.exit_status;
}
