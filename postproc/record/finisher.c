// SPDX-License-Identifier: GPL-2.0
#include "record/finisher.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/finish_attempt.h"

/* A helper that uses no CPU time for this long is stuck. */
#define PATIENCE_NS (3 * FL_NS_PER_SEC)
/* One that uses this much without a word or a change of file is going round in circles. */
#define MAX_SILENT_CPU_NS (120 * FL_NS_PER_SEC)
/* After this many failures, the last attempt opens no traced file at all. */
#define MAX_FAILURES 4

_Static_assert(MAX_FAILURES <= FL_MAX_INSPECTORS, "struct fl_file_access has room for both");

struct fl_finisher {
	struct fl_finish_attempt attempt;
	struct fl_dump_file *raw;
	struct fl_dump_file packed;
	struct fl_helper helper;
	u64 max_size;
	int failures;

	/* Of the running helper. */
	u32 file_seen; /* what it was using when we last looked */
	bool syncing;
	u64 looked_ns;
	u64 cpu_ns;
	u64 cpu_at_news_ns;
	u64 idle_ns;
};

static void give_up_on(struct fl_finisher *finisher, u32 id, bool stalled)
{
	struct fl_file_access *access = finisher->attempt.access;
	const struct fl_traced_file *file = fl_file_table_get(&finisher->attempt.session->files,
							      id);

	if (!file)
		return;
	access->refusals[access->refusal_count++] = (struct fl_file_refusal){
		.inode = file->info.inode, .device = file->info.device, .whole_device = stalled
	};
	fl_warn(finisher->raw->context, "%s: %s", file->path,
		stalled ?
			"its file system does not answer, so the programs on it have no symbols" :
			"reading it crashed, never ended or ran out of memory, so it has no symbols");
}

struct fl_finisher *fl_finisher_create(struct fl_dump_file *raw, struct fl_session *session,
				       u64 max_size)
{
	struct fl_finisher *finisher = fl_calloc(1, sizeof(*finisher));

	finisher->raw = raw;
	finisher->max_size = max_size;
	finisher->attempt = (struct fl_finish_attempt){
		.session = session,
		.raw = &raw->writer,
		.packed = &finisher->packed.writer,
	};
	return finisher;
}

static void end_attempt(struct fl_finisher *finisher)
{
	fl_helper_stop(&finisher->helper);
	fl_dump_file_close(&finisher->packed);
}

void fl_finisher_destroy(struct fl_finisher *finisher)
{
	if (!finisher)
		return;
	end_attempt(finisher);
	if (finisher->attempt.access)
		munmap(finisher->attempt.access, sizeof(*finisher->attempt.access));
	free(finisher);
}

int fl_finisher_awaited(const struct fl_finisher *finisher)
{
	return finisher->helper.pid ? finisher->helper.socket : -1;
}

static enum fl_status begin_attempt(struct fl_finisher *finisher, struct fl_error *err)
{
	const struct fl_dump_file *raw = finisher->raw;

	if (fl_dump_file_open(&finisher->packed, raw->context, raw->path, FL_PACKED_VERSION, err))
		return FL_E_SYSTEM;
	finisher->attempt.access->in_use = 0;
	if (!fl_finish_attempt_start(&finisher->attempt, &finisher->helper))
		return fl_fail_errno(err, "cannot start a process to pack it");
	finisher->syncing = false;
	finisher->looked_ns = fl_now_ns();
	finisher->cpu_ns = finisher->cpu_at_news_ns = finisher->idle_ns = 0;
	return FL_OK;
}

/* A file system that has kept an inspector waiting all this time gets no second chance. */
static enum fl_status begin(struct fl_finisher *finisher, struct fl_error *err)
{
	const struct fl_inspector *inspectors = finisher->attempt.session->files.inspectors.items;
	void *shared = mmap(NULL, sizeof(*finisher->attempt.access), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED) {
		fl_fail_errno(err, "cannot start a process to pack it");
		return FL_E_SYSTEM;
	}
	finisher->attempt.access = shared;
	for (int i = 0; i < FL_MAX_INSPECTORS; i++)
		if (inspectors[i].file && fl_now_ns() - inspectors[i].asked_ns >= PATIENCE_NS)
			give_up_on(finisher, inspectors[i].file, true);
	return begin_attempt(finisher, err);
}

static enum fl_status try_again(struct fl_finisher *finisher, bool stalled, struct fl_error *err)
{
	struct fl_context *context = finisher->raw->context;
	const u32 culprit = finisher->attempt.access->in_use;

	end_attempt(finisher);
	if (finisher->attempt.refuse_all)
		return fl_fail(err, FL_E_SYSTEM, "packing crashed, or ran out of memory");
	if (!culprit || ++finisher->failures == MAX_FAILURES) {
		finisher->attempt.refuse_all = true;
		fl_warn(context, "reading the programs %s, so none of them has symbols",
			stalled ? "stalled" : "crashed or ran out of memory");
	} else {
		give_up_on(finisher, culprit, stalled);
	}
	return begin_attempt(finisher, err);
}

static enum fl_status replace_raw(struct fl_finisher *finisher, u64 size, struct fl_error *err)
{
	if (size > finisher->max_size)
		return fl_fail(err, FL_E_LIMIT, "its symbols would take it past --max-size");
	if (fl_dump_file_publish(&finisher->packed, err))
		return FL_E_SYSTEM;
	fl_dump_file_close(finisher->raw);
	*finisher->raw = finisher->packed;
	finisher->raw->writer.size = size;
	finisher->packed = (struct fl_dump_file){};
	return FL_END;
}

static enum fl_status take_message(struct fl_finisher *finisher,
				   const struct fl_finish_message *message, struct fl_error *err)
{
	struct fl_context *context = finisher->raw->context;

	finisher->cpu_at_news_ns = finisher->cpu_ns;
	switch (message->type) {
	case FL_FINISH_PROGRESS:
		fl_progress(context, "%s", message->text);
		break;
	case FL_FINISH_NOTICE:
		fl_notice(context, "%s", message->text);
		break;
	case FL_FINISH_WARNING:
		fl_warn(context, "%s", message->text);
		break;
	case FL_FINISH_SYNCING:
		finisher->syncing = true;
		break;
	case FL_FINISH_DONE:
		return replace_raw(finisher, message->number, err);
	case FL_FINISH_FAILED:
		return fl_fail(err, FL_E_SYSTEM, "%s", message->text);
	}
	return FL_OK;
}

/* Idle time is counted in our own steps, so a stop or a pause of the whole machine adds little. */
static enum fl_status check_health(struct fl_finisher *finisher, struct fl_error *err)
{
	u64 cpu_ns;

	if (fl_now_ns() - finisher->looked_ns < FL_FINISHER_PERIOD_NS)
		return FL_OK;
	finisher->looked_ns = fl_now_ns();
	cpu_ns = fl_helper_cpu_ns(&finisher->helper);
	finisher->idle_ns = cpu_ns == finisher->cpu_ns ? finisher->idle_ns + FL_FINISHER_PERIOD_NS :
							 0;
	finisher->cpu_ns = cpu_ns;
	if (finisher->file_seen != finisher->attempt.access->in_use)
		finisher->cpu_at_news_ns = cpu_ns;
	finisher->file_seen = finisher->attempt.access->in_use;
	/* Waiting for the dump's own disk is no fault of a traced file. */
	if (finisher->syncing || finisher->attempt.refuse_all)
		return FL_OK;
	if (finisher->idle_ns >= PATIENCE_NS)
		return try_again(finisher, true, err);
	if (cpu_ns != FL_UNKNOWN && cpu_ns - finisher->cpu_at_news_ns >= MAX_SILENT_CPU_NS)
		return try_again(finisher, false, err);
	return FL_OK;
}

enum fl_status fl_finisher_step(struct fl_finisher *finisher, struct fl_error *err)
{
	enum fl_status status = finisher->attempt.access ? FL_OK : begin(finisher, err);

	while (!status) {
		struct fl_finish_message message;
		ssize_t size = recv(finisher->helper.socket, &message, sizeof(message),
				    MSG_DONTWAIT);

		if (size < 0 && errno == EAGAIN)
			return check_health(finisher, err);
		status = size > 0 ? take_message(finisher, &message, err) :
				    try_again(finisher, false, err);
	}
	fl_progress_clear(finisher->attempt.session->context);
	return status;
}

enum fl_status fl_finish(struct fl_dump_file *raw, struct fl_session *session, struct fl_error *err)
{
	struct fl_finisher *finisher = fl_finisher_create(raw, session, session->max_size);
	enum fl_status status;

	while (!(status = fl_finisher_step(finisher, err))) {
		struct pollfd message = { fl_finisher_awaited(finisher), POLLIN, 0 };

		poll(&message, 1, FL_FINISHER_PERIOD_MS);
	}
	fl_finisher_destroy(finisher);
	return status == FL_END ? FL_OK : status;
}

void fl_warn_of_unfinished(const struct fl_dump_file *raw, const struct fl_session *session,
			   const struct fl_error *err)
{
	fl_warn(raw->context, "%s is whole, but is not packed and has no symbols%s: %s", raw->path,
		session->info.flags & FL_RECORD_STACKS ?
			", and still holds bytes of the programs' stacks" :
			"",
		err->text);
}
