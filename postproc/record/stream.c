// SPDX-License-Identifier: GPL-2.0
/* Stream mode: everything, appended to the dump as it comes. */
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/finisher.h"
#include "record/modes.h"
#include "record/raw_dump.h"

#define OUTPUT_NAME "standard output"
/* At most this much is missing from the dump of a recorder that is killed. */
#define FLUSH_PERIOD_NS FL_NS_PER_SEC
#define PROGRESS_PERIOD_NS (FL_NS_PER_SEC / 4)
/* An exec that takes longer than this is worth a dump, even if it fails in the end. */
#define SLOW_START_NS (2 * FL_NS_PER_SEC)

struct stream {
	struct fl_recorder *recorder;
	struct fl_raw_dump dump;
	struct fl_pt_recorder *pt; /* or NULL */
	int output; /* where the dump is sent once it is finished, or -1 */
};

/* Stack bytes must not leave the machine, so a dump for standard output is finished here first. */
static enum fl_status create_file(struct stream *stream, int output, struct fl_error *err)
{
	const struct fl_record_options *options = stream->recorder->options;
	struct fl_context *context = stream->recorder->context;

	if (output >= 0 && options->no_pack)
		return fl_dump_file_adopt(&stream->dump.file, context,
					  fcntl(output, F_DUPFD_CLOEXEC, 0), OUTPUT_NAME, err);
	stream->output = output;
	return fl_dump_file_open(&stream->dump.file, context, output < 0 ? options->output : NULL,
				 FL_FORMAT_VERSION, err);
}

static enum fl_status drain(struct stream *stream, struct fl_error *err)
{
	return fl_session_drain(&stream->recorder->session, &stream->dump.sink, err) ?:
		       fl_pt_recorder_drain(stream->pt, &stream->dump.file.writer, err);
}

static void show_progress(const struct stream *stream, u64 elapsed_ns)
{
	struct fl_totals totals = fl_session_totals(&stream->recorder->session);

	fl_progress(stream->recorder->context, "recording for %llu s: %s events, %s lost, %s",
		    elapsed_ns / FL_NS_PER_SEC, fl_format_count(totals.events).text,
		    fl_format_count(totals.dropped + totals.missed).text,
		    fl_format_size(stream->dump.file.writer.size).text);
}

static enum fl_status follow(struct stream *stream, struct fl_error *err)
{
	struct fl_recorder *recorder = stream->recorder;
	const bool shows_progress = recorder->context->progress;
	const u64 period_ns = stream->pt     ? FL_PT_DRAIN_PERIOD_NS :
			      shows_progress ? PROGRESS_PERIOD_NS :
					       FLUSH_PERIOD_NS;
	const u64 start_ns = fl_now_ns();
	u64 flushed_ns = start_ns;

	while (!recorder->over && !stream->dump.full) {
		/* With no events asked for, poll() reports only that the reader has gone. */
		struct pollfd reader = { .fd = stream->output };
		const u64 now_ns = fl_now_ns();

		if ((!recorder->child.starting || now_ns - start_ns >= SLOW_START_NS) &&
		    fl_dump_file_publish(&stream->dump.file, err))
			return FL_E_SYSTEM;
		if (now_ns - flushed_ns >= FLUSH_PERIOD_NS) {
			fl_session_flush(&recorder->session);
			flushed_ns = now_ns;
		}
		if (drain(stream, err))
			return FL_E_SYSTEM;
		if (shows_progress)
			show_progress(stream, now_ns - start_ns);
		if (!stream->dump.full)
			fl_recorder_wait(recorder, period_ns, &reader);
		if (reader.revents)
			return fl_fail(err, FL_E_SYSTEM,
				       "nothing is reading " OUTPUT_NAME " any more");
	}
	return FL_OK;
}

/* So that the last programs get their build ids. */
static void await_inspections(struct fl_session *session)
{
	const u64 deadline_ns = fl_now_ns() + FL_INSPECTOR_LATE_NS;
	struct pollfd answer = { .events = POLLIN };

	while ((answer.fd = fl_file_table_awaited(&session->files)) >= 0 &&
	       fl_now_ns() < deadline_ns) {
		poll(&answer, 1, FL_FINISHER_PERIOD_MS);
		fl_file_table_update(&session->files, session->control);
	}
}

static enum fl_status record_raw(struct stream *stream, struct fl_error *err)
{
	struct fl_recorder *recorder = stream->recorder;
	enum fl_status status = follow(stream, err);
	int snapshot = -1;

	fl_pt_recorder_stop(stream->pt);
	fl_recorder_stop(recorder);
	status = status ?: fl_child_check(&recorder->child, err);
	status = status ?: fl_dump_file_publish(&stream->dump.file, err);
	status = status ?: drain(stream, err);
	status = status ?: fl_session_snapshot(&recorder->session, &snapshot, err);
	if (!status)
		await_inspections(&recorder->session);
	status = status ?: fl_raw_dump_end(&stream->dump, snapshot, err);
	fl_session_close(&recorder->session);
	if (status && stream->dump.file.path && !stream->dump.file.temporary) {
		const struct fl_error cause = *err;

		return fl_fail(err, status, "%s; the first %s can still be read", cause.text,
			       fl_format_size(stream->dump.file.writer.size).text);
	}
	return status;
}

static enum fl_status finish(struct stream *stream, struct fl_error *err)
{
	struct fl_recorder *recorder = stream->recorder;
	struct fl_dump_file *file = &stream->dump.file;

	if (!recorder->options->no_pack && !file->in_place &&
	    fl_finish(file, &recorder->session, err)) {
		if (stream->output >= 0)
			return FL_E_SYSTEM;
		fl_warn_of_unfinished(file, &recorder->session, err);
	}
	if (stream->output >= 0) {
		/* The reader may be slow, and from here on a signal can simply end us. */
		fl_watch_deinit(&recorder->watch);
		if (fl_dump_file_send(file, stream->output, OUTPUT_NAME, err))
			return FL_E_SYSTEM;
	}
	fl_raw_dump_sum_up(&stream->dump, file->path ?: OUTPUT_NAME, file->writer.size);
	return FL_OK;
}

enum fl_status fl_record_stream(struct fl_recorder *recorder, int output, struct fl_error *err)
{
	struct stream stream = { .recorder = recorder, .output = -1 };
	enum fl_status status = create_file(&stream, output, err);

	recorder->session.max_size = recorder->options->max_size ?: FL_UNKNOWN;
	status = status ?: fl_recorder_start(recorder, err);
	status = status ?: fl_raw_dump_begin(&stream.dump, recorder, NULL, err);
	if (!status) {
		stream.pt = fl_create_pt_if_asked(recorder);
		status = fl_pt_recorder_start(stream.pt, &stream.dump.file.writer, err);
	}
	if (!status) {
		fl_recorder_run_command(recorder);
		status = record_raw(&stream, err) ?: finish(&stream, err);
	}
	fl_pt_recorder_destroy(stream.pt);
	fl_raw_dump_close(&stream.dump);
	return status;
}
