// SPDX-License-Identifier: GPL-2.0
#include "record/finish_attempt.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/source.h"
#include "record/repack.h"

#define PROGRESS_PERIOD_NS (FL_NS_PER_SEC / 5)

/* The helper's state. Its context passes all that is said on to the recorder. */
struct packing {
	struct fl_context context;
	const struct fl_finish_attempt *attempt;
	int socket;
	u64 progress_ns;
};

static void say(const struct packing *packing, enum fl_finish_message_type type, u64 number,
		const char *text)
{
	struct fl_finish_message message = { .type = type, .number = number };

	snprintf(message.text, sizeof(message.text), "%s", text);
	fl_helper_send(packing->socket, &message,
		       offsetof(struct fl_finish_message, text) + strlen(message.text) + 1, -1);
}

static void pass_report_on(struct fl_context *context, enum fl_severity severity, const char *text)
{
	say(container_of(context, struct packing, context),
	    severity == FL_WARNING ? FL_FINISH_WARNING : FL_FINISH_NOTICE, 0, text);
}

static void pass_progress_on(struct fl_context *context, const char *text)
{
	struct packing *packing = container_of(context, struct packing, context);

	if (!text || fl_now_ns() - packing->progress_ns < PROGRESS_PERIOD_NS)
		return;
	packing->progress_ns = fl_now_ns();
	say(packing, FL_FINISH_PROGRESS, 0, text);
}

static enum fl_status pack(struct packing *packing, struct fl_error *err)
{
	const struct fl_finish_attempt *attempt = packing->attempt;
	enum fl_status status;
	struct fl_source raw;
	char path[32];

	/* By descriptor, since the name may be another file's by now. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", attempt->raw->fd);
	status = fl_source_open(&packing->context, &raw, path, err);
	if (status)
		return status;
	raw.name = fl_intern(&packing->context, attempt->raw->name);
	status = fl_write_packed(&packing->context, &raw, attempt->session, attempt->packed, err);
	say(packing, FL_FINISH_SYNCING, 0, "");
	if (!status && fsync(attempt->packed->fd))
		return fl_fail_errno(err, "cannot write %s", attempt->packed->name);
	return status;
}

static void run(int socket, void *argument)
{
	struct fl_finish_attempt *attempt = argument;
	struct fl_session *session = attempt->session;
	struct packing packing = {
		.context = { .report = pass_report_on, .progress = pass_progress_on },
		.attempt = attempt,
		.socket = socket,
		.progress_ns = fl_now_ns(),
	};
	const struct rlimit no_core = {};
	struct fl_error err;

	/* The job matters more than the packing. */
	setpriority(PRIO_PROCESS, 0, 0);
	/* A core would hold the stacks' bytes. */
	setrlimit(RLIMIT_CORE, &no_core);
	/* Waiting for a server would look like a stall. Readers can ask it later. */
	unsetenv("DEBUGINFOD_URLS");
	session->context = session->files.context = &packing.context;
	session->files.access = attempt->access;
	session->files.refuse_all = attempt->refuse_all;
	if (pack(&packing, &err))
		say(&packing, FL_FINISH_FAILED, 0, err.text);
	else
		say(&packing, FL_FINISH_DONE, attempt->packed->size, "");
	_exit(0);
}

bool fl_finish_attempt_start(struct fl_finish_attempt *attempt, struct fl_helper *helper)
{
	FL_VEC(int) keep = {};
	bool started;

	*fl_vec_push(&keep) = attempt->raw->fd;
	*fl_vec_push(&keep) = attempt->packed->fd;
	*fl_vec_push(&keep) = attempt->session->symbols;
	fl_vec_for_each(file, &attempt->session->files.files)
		if (file->fd >= 0)
			*fl_vec_push(&keep) = file->fd;
	started = fl_helper_start(helper, run, attempt, keep.items, keep.count);
	fl_vec_deinit(&keep);
	return started;
}
