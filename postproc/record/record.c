// SPDX-License-Identifier: GPL-2.0
/* Setting a recording up, in an order in which no failure costs an existing dump, and ending it. */
#include <sys/resource.h>

#include "base/clock.h"
#include "base/context.h"
#include "dump/info.h"
#include "record/functions.h"
#include "record/module.h"
#include "record/recorder.h"

#define RECORDER_NICE (-20)

const char *const fl_hook_names[] = { "auto", "direct", "kretprobe", NULL };

/* 0 for everything. */
static pid_t target_pid(const struct fl_recorder *recorder)
{
	if (recorder->options->everything)
		return 0;
	return recorder->options->pid ?: recorder->child.pid;
}

static struct fl_config make_config(const struct fl_recorder *recorder,
				    const struct fl_buf *functions)
{
	const struct fl_record_options *options = recorder->options;
	u64 pages = (options->buffer_size + FL_PAGE_SIZE - 1) / FL_PAGE_SIZE;
	u32 default_tasks = options->everything ? FL_DEFAULT_TASKS_SYSTEM_WIDE : FL_DEFAULT_TASKS;

	return (struct fl_config){
		.version = FL_FORMAT_VERSION,
		.flags = (options->flight ? FL_RECORD_OVERWRITE : 0) |
			 (options->all_waits ? FL_RECORD_ALL_WAITS : 0),
		.hook = options->hook,
		.sample_hz = options->sample_hz,
		.ring_pages = FL_MAX(pages, FL_MIN_RING_PAGES),
		.max_tasks = options->max_tasks ?: default_tasks,
		.max_files = options->max_files,
		.pid = target_pid(recorder),
		.trigger_ns = options->trigger_ns,
		.functions = (uintptr_t)functions->data,
		.functions_size = functions->size,
	};
}

static enum fl_status start_module(struct fl_recorder *recorder, struct fl_error *err)
{
	const struct fl_record_options *options = recorder->options;
	const struct fl_info *info = &recorder->session.info;
	struct fl_buf functions = {};
	enum fl_status status = FL_OK;

	if (options->calls)
		status = fl_functions_choose(&functions, options->globs, options->glob_count, err);
	if (!status) {
		const struct fl_config config = make_config(recorder, &functions);

		status = fl_session_start(&recorder->session, &config, err);
	}
	fl_buf_deinit(&functions);
	if (!status && info->direct_error)
		fl_warn(FL_GLOBAL, "using the slower kretprobe hook: %s", fl_fallback_reason(info));
	if (!status && info->unprobed[0])
		fl_warn(FL_GLOBAL,
			"these cannot be probed in this kernel, so what they would show is missing: %s",
			info->unprobed);
	return status;
}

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

static enum fl_status start_pt(struct fl_recorder *recorder, struct fl_error *err)
{
	const struct fl_record_options *options = recorder->options;
	s32 pid = target_pid(recorder) ?: FL_NO_ID;

	recorder->pt = fl_pt_recorder_create(pid, options->flight, &recorder->session);
	return fl_pt_recorder_start(recorder->pt, &recorder->file.writer, err);
}

static enum fl_status start(struct fl_recorder *recorder, struct fl_error *err)
{
	const struct fl_record_options *options = recorder->options;
	enum fl_status status = fl_session_init(&recorder->session, err);

	if (options->max_size)
		recorder->session.max_size = options->max_size;
	/* The flight recorder only wants to know now, and not at dawn, that it can write there. */
	status = status ?:
			  fl_dump_file_create(&recorder->file, options->output, FL_FORMAT_VERSION,
					      err);
	status = status ?: start_module(recorder, err);
	if (!status && !options->flight)
		status = fl_recorder_begin_dump(recorder, NULL, err);
	if (!status && !options->flight && options->command)
		fl_session_map_rings(&recorder->session);
	if (!status && options->pt)
		status = start_pt(recorder, err);
	if (!status && options->command)
		status = fl_child_run(&recorder->child, err);
	if (!status && options->flight)
		fl_dump_file_close(&recorder->file);
	else if (!status)
		status = fl_dump_file_publish(&recorder->file, err);
	recorder->deadline_ns = fl_add_saturating(fl_now_ns(), options->duration_ns ?: FL_UNKNOWN);
	return status;
}

enum fl_status fl_record(const struct fl_record_options *options, int *exit_status,
			 struct fl_error *err)
{
	struct fl_recorder recorder = { .options = options,
					.session = { .control = -1, .symbols = -1 } };
	const int old_nice = getpriority(PRIO_PROCESS, 0);
	enum fl_status status = fl_check_root(err);

	if (!status && options->command)
		status = fl_child_fork(&recorder.child, options->command, err);
	if (status)
		return status;
	prepare_process();
	status = fl_watch_init(&recorder.watch, recorder.child.pid ?: options->pid, err);
	status = status ?: start(&recorder, err);
	if (!status)
		status = (options->flight ? fl_record_flight : fl_record_stream)(&recorder, err);
	fl_progress_clear(FL_GLOBAL);
	fl_dump_file_close(&recorder.file);
	fl_pt_recorder_destroy(recorder.pt);
	fl_session_deinit(&recorder.session);
	fl_watch_deinit(&recorder.watch);
	setpriority(PRIO_PROCESS, 0, old_nice);

	/* The command is not ours to kill, and its status is ours to give. */
	fl_child_reap(&recorder.child);
	*exit_status = recorder.child.exit_status;
	return status;
}
