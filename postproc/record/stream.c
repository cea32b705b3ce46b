// SPDX-License-Identifier: GPL-2.0
/* Stream mode: everything, appended to the dump as it comes. */
#include <unistd.h>

#include "base/clock.h"
#include "base/context.h"
#include "base/text.h"
#include "record/recorder.h"

/* At most this much is missing from the dump of a recorder that is killed. */
#define FLUSH_PERIOD_NS FL_NS_PER_SEC
#define PROGRESS_PERIOD_NS (FL_NS_PER_SEC / 4)

static void show_progress(const struct fl_recorder *recorder, u64 elapsed_ns)
{
	struct fl_totals totals = fl_session_totals(&recorder->session);

	fl_progress(FL_GLOBAL, "recording for %llu s: %s events, %s lost, %s",
		    elapsed_ns / FL_NS_PER_SEC, fl_format_count(totals.events).text,
		    fl_format_count(totals.dropped + totals.missed).text,
		    fl_format_size(recorder->file.writer.size).text);
}

static enum fl_status follow(struct fl_recorder *recorder, struct fl_error *err)
{
	struct fl_session *session = &recorder->session;
	const bool on_terminal = isatty(STDERR_FILENO);
	const u64 start_ns = fl_now_ns();
	u64 flushed_ns = start_ns;
	enum fl_status status = FL_OK;

	while (!status && !session->full) {
		u64 now_ns;

		fl_recorder_wait(recorder, on_terminal ? PROGRESS_PERIOD_NS : FLUSH_PERIOD_NS);
		if (recorder->over)
			break;
		now_ns = fl_now_ns();
		if (now_ns - flushed_ns >= FLUSH_PERIOD_NS) {
			fl_session_flush(session);
			flushed_ns = now_ns;
		}
		status = fl_session_drain(session, &recorder->file.writer, err);
		status = status ?: fl_pt_recorder_drain(recorder->pt, &recorder->file.writer, err);
		if (on_terminal)
			show_progress(recorder, now_ns - start_ns);
	}
	return status;
}

enum fl_status fl_record_stream(struct fl_recorder *recorder, struct fl_error *err)
{
	struct fl_session *session = &recorder->session;
	enum fl_status status = follow(recorder, err);
	int snapshot = -1;

	fl_recorder_stop(recorder);
	status = status ?: fl_session_drain(session, &recorder->file.writer, err);
	status = status ?: fl_pt_recorder_drain(recorder->pt, &recorder->file.writer, err);
	status = status ?: fl_session_snapshot(session, &snapshot, err);
	status = status ?: fl_recorder_end_dump(recorder, snapshot, err);
	fl_session_close(session);
	if (status) {
		const struct fl_error cause = *err;

		return fl_fail(err, status, "%s; the first %s can still be read", cause.text,
			       fl_format_size(recorder->file.writer.size).text);
	}
	fl_recorder_finish_dump(recorder, NULL);
	return FL_OK;
}
