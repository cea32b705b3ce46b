// SPDX-License-Identifier: GPL-2.0
#include "record/record.h"

#include <fcntl.h>
#include <unistd.h>

#include "record/modes.h"

struct fl_pt_recorder *fl_create_pt_if_asked(const struct fl_recorder *recorder)
{
	const struct fl_record_options *options = recorder->options;
	const struct fl_target *target = &options->target;
	s32 pid = target->pids.count ? target->pids.items[0] : recorder->child.pid;

	if (!options->pt)
		return NULL;
	return fl_pt_recorder_create(target->everything ? FL_NO_ID : pid, options->flight,
				     &recorder->session);
}

/* What the command prints goes to standard error instead. */
static enum fl_status take_standard_output(int *output, struct fl_error *err)
{
	*output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (*output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return fl_fail_errno(err, "cannot write to standard output");
	return FL_OK;
}

enum fl_status fl_record(struct fl_context *context, const struct fl_record_options *options,
			 int *exit_status, struct fl_error *err)
{
	struct fl_recorder recorder;
	enum fl_status status;
	int output = -1;

	if (!strcmp(options->output, "-") && take_standard_output(&output, err))
		return FL_E_SYSTEM;
	status = fl_recorder_init(&recorder, context, options, err);
	if (!status && options->flight)
		status = fl_record_flight(&recorder, err);
	else if (!status)
		status = fl_record_stream(&recorder, output, err);
	fl_progress_clear(context);
	if (output >= 0)
		close(output);
	*exit_status = fl_recorder_deinit(&recorder);
	return status ?: fl_child_check(&recorder.child, err);
}
