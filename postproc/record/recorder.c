// SPDX-License-Identifier: GPL-2.0
#include "record/recorder.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/context.h"
#include "base/text.h"
#include "dump/info.h"
#include "record/embed.h"
#include "record/repack.h"

/* A parent hears of an exit just before the child's last switch, which is where it is recorded. */
#define EXIT_GRACE_US 2000

bool fl_recorder_wait(struct fl_recorder *recorder, u64 ns)
{
	u64 until_ns = fl_now_ns() + (recorder->pt ? FL_MIN(ns, FL_PT_DRAIN_PERIOD_NS) : ns);
	enum fl_happening what = fl_watch_wait(&recorder->watch, recorder->session.control,
					       FL_MIN(until_ns, recorder->deadline_ns));

	if (what == FL_HAPPENED_EXIT) {
		fl_child_reap(&recorder->child);
		usleep(EXIT_GRACE_US);
	}
	recorder->over |= what == FL_HAPPENED_EXIT || what == FL_HAPPENED_INTERRUPT ||
			  fl_now_ns() >= recorder->deadline_ns;
	return what == FL_HAPPENED_REQUEST;
}

void fl_recorder_stop(struct fl_recorder *recorder)
{
	fl_pt_recorder_stop(recorder->pt);
	fl_session_stop(&recorder->session);
	/* Only now, so that a fault which the user interrupted us to see is recorded as open. */
	if (recorder->child.pid && recorder->watch.signal_to_pass_on)
		kill(recorder->child.pid, recorder->watch.signal_to_pass_on);
}

static void note_target(struct fl_buf *notes, const struct fl_record_options *options)
{
	struct fl_buf text = {};

	for (char *const *word = options->command; word && *word; word++)
		fl_buf_printf(&text, "%s%s", text.size ? " " : "", *word);
	if (text.size)
		fl_note_add(notes, "command", fl_buf_string(&text));
	fl_buf_deinit(&text);
}

enum fl_status fl_recorder_begin_dump(struct fl_recorder *recorder, const char *trigger,
				      struct fl_error *err)
{
	struct fl_dump_writer *writer = &recorder->file.writer;
	struct fl_session *session = &recorder->session;
	struct fl_buf notes = {};
	enum fl_status status;
	char stext[32];

	snprintf(stext, sizeof(stext), "0x%llx", fl_kernel_stext());
	fl_note_add(&notes, "version", FL_VERSION);
	fl_note_add(&notes, "stext", stext);
	note_target(&notes, recorder->options);
	if (trigger)
		fl_note_add(&notes, "trigger", trigger);
	session->tally = (struct fl_dump_tally){};
	status = fl_dump_write(writer, fl_chunk_of(FL_CHUNK_INFO, 0), &session->info,
			       sizeof(session->info), err);
	status = status ?:
			  fl_dump_write_stream(writer, FL_STREAM_NOTES, 0, notes.data, notes.size,
					       err);
	fl_buf_deinit(&notes);
	return status;
}

enum fl_status fl_recorder_end_dump(struct fl_recorder *recorder, int fd, struct fl_error *err)
{
	struct fl_dump_writer *writer = &recorder->file.writer;
	enum fl_status status = fl_session_write_snapshot(&recorder->session, fd, writer, err);

	status = status ?: fl_dump_write_trailer(writer, err);
	return status ?: fl_dump_file_publish(&recorder->file, err);
}

static void warn_of_limits(const struct fl_session *session)
{
	const struct fl_totals *totals = &session->tally.totals;

	if (session->full)
		fl_warn(FL_GLOBAL, "the recording stopped early, at --max-size");
	else if (totals->dropped)
		fl_warn(FL_GLOBAL, "the rings filled up; raise --buffer-size");
	if (totals->untraced_tasks)
		fl_warn(FL_GLOBAL,
			"the task table was full, so %s threads were not traced; raise --max-tasks",
			fl_format_count(totals->untraced_tasks).text);
	if (totals->unnamed_files)
		fl_warn(FL_GLOBAL,
			"the file table was full, so some files have no name; raise --max-files");
}

void fl_recorder_finish_dump(struct fl_recorder *recorder, const char *trigger)
{
	const struct fl_session *session = &recorder->session;
	const struct fl_dump_tally *tally = &session->tally;
	u64 lost = tally->totals.dropped + tally->totals.missed;
	u64 size = recorder->file.writer.size;

	/* What the flight recorder has written over is no loss to mention: that is how it works. */
	if (!trigger)
		lost += tally->ring_events_made - tally->ring_events;
	if (!recorder->options->no_pack && !recorder->file.in_place)
		size = fl_repack(&recorder->file, session);
	warn_of_limits(session);
	if (!recorder->options->quiet)
		fl_notice(FL_GLOBAL, "%s: %s events, %s lost, %s%s%s", recorder->file.path,
			  fl_format_count(tally->events).text, fl_format_count(lost).text,
			  fl_format_size(size).text, trigger ? "; triggered by " : "",
			  trigger ?: "");
	fl_dump_file_close(&recorder->file);
}
