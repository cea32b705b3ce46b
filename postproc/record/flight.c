// SPDX-License-Identifier: GPL-2.0
/* The flight recorder: recent history stays in the rings until something asks for a dump. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "dump/page.h"
#include "record/finisher.h"
#include "record/modes.h"
#include "record/raw_dump.h"

/* With this many dumps waiting to be finished, triggers wait too, and share the next dump. */
#define MAX_UNFINISHED 16

struct flight {
	struct fl_recorder *recorder;
	struct fl_pt_recorder *pt; /* or NULL */
	u64 saved_triggers;
	u64 last_number;
	u64 room; /* what is left of --max-size */

	/*
	 * Finishing can take seconds, and a trigger that waited for it would leave the rings no
	 * room for the next stall. So it goes on in the background, one dump at a time.
	 */
	struct fl_raw_dump unfinished[MAX_UNFINISHED]; /* by count, modulo the size */
	u64 written;
	u64 finished;
	struct fl_finisher *finisher; /* of the oldest, or NULL */
};

static const char *cause_name(u32 cause)
{
	switch (cause) {
	case FL_TRIGGER_FAULT:
		return "a fault";
	case FL_TRIGGER_EXEC:
		return "an exec";
	case FL_TRIGGER_OPERATION + FL_OPERATION_FORK:
		return "a fork";
	case FL_TRIGGER_OPERATION + FL_OPERATION_EXIT:
		return "an exit";
	default:
		return "a call";
	}
}

static char *describe_trigger(const struct flight *flight, const struct fl_totals *totals)
{
	const struct fl_tsc_clock clock = fl_clock_of(&flight->recorder->session.info);
	const u64 duration_ns = fl_ticks_to_ns(&clock, clock.start + totals->trigger_duration);
	u64 count = totals->triggers - flight->saved_triggers;
	char others[48] = "";

	if (!count)
		return fl_strdup("SIGUSR2");
	if (count > 1)
		snprintf(others, sizeof(others), ", and %llu more before it", count - 1);
	if (totals->trigger_cause == FL_TRIGGER_MARK)
		return fl_asprintf("the mark %s in thread %d%s",
				   flight->recorder->options->trigger_mark, totals->trigger_tid,
				   others);
	return fl_asprintf("%s of %s in thread %d%s", cause_name(totals->trigger_cause),
			   fl_format_duration(duration_ns).text, totals->trigger_tid, others);
}

/* A number that is taken is passed over: last night's dump may be the only one of its kind. */
static enum fl_status create_numbered(struct flight *flight, struct fl_dump_file *file,
				      struct fl_error *err)
{
	struct fl_recorder *recorder = flight->recorder;
	enum fl_status status;
	char *path = NULL;

	do {
		free(path);
		path = fl_asprintf("%s.%llu", recorder->options->output, ++flight->last_number);
	} while (!access(path, F_OK));
	status = fl_dump_file_open(file, recorder->context, path, FL_FORMAT_VERSION, err);
	free(path);
	return status;
}

static enum fl_status save(struct flight *flight, const struct fl_totals *totals,
			   struct fl_error *err)
{
	struct fl_raw_dump *dump = &flight->unfinished[flight->written % MAX_UNFINISHED];
	struct fl_recorder *recorder = flight->recorder;
	struct fl_session *session = &recorder->session;
	enum fl_status status;
	char *trigger;
	int snapshot;

	fl_pt_recorder_stop(flight->pt);
	status = fl_session_snapshot(session, &snapshot, err);
	if (status)
		return status;
	/* The module has its copy, so the rings can go round again while we write. */
	trigger = describe_trigger(flight, totals);
	flight->saved_triggers = totals->triggers;
	if (recorder->options->trigger_ns || recorder->options->trigger_mark)
		ioctl(session->control, FL_IOC_REARM, &flight->saved_triggers);

	session->max_size = flight->room;
	status = create_numbered(flight, &dump->file, err);
	status = status ?: fl_raw_dump_begin(dump, recorder, trigger, err);
	status = status ?: fl_pt_recorder_snapshot(flight->pt, &dump->file.writer, err);
	if (status)
		close(snapshot);
	status = status ?: fl_raw_dump_end(dump, snapshot, err);
	status = status ?: fl_dump_file_publish(&dump->file, err);
	free(trigger);
	if (status) {
		fl_raw_dump_close(dump);
		return status;
	}
	flight->room -= dump->full ? flight->room : FL_MIN(dump->file.writer.size, flight->room);
	flight->written++;
	return FL_OK;
}

static void finish_some(struct flight *flight)
{
	struct fl_session *session = &flight->recorder->session;

	while (flight->finished < flight->written) {
		struct fl_raw_dump *dump = &flight->unfinished[flight->finished % MAX_UNFINISHED];
		const u64 raw_size = dump->file.writer.size;
		enum fl_status status = FL_END;
		struct fl_error err;

		if (!flight->recorder->options->no_pack) {
			if (!flight->finisher)
				flight->finisher = fl_finisher_create(
					&dump->file, session,
					fl_add_saturating(raw_size, flight->room));
			status = fl_finisher_step(flight->finisher, &err);
		}
		if (!status)
			return;
		if (status != FL_END)
			fl_warn_of_unfinished(&dump->file, session, &err);
		fl_raw_dump_sum_up(dump, dump->file.path, dump->file.writer.size);
		fl_finisher_destroy(flight->finisher);
		flight->finisher = NULL;
		fl_raw_dump_close(dump);
		flight->finished++;
	}
}

static struct pollfd finisher_poll(const struct flight *flight)
{
	return (struct pollfd){ flight->finisher ? fl_finisher_awaited(flight->finisher) : -1,
				POLLIN, 0 };
}

static void finish_all_but(struct flight *flight, u64 count)
{
	for (finish_some(flight); flight->written - flight->finished > count; finish_some(flight)) {
		struct pollfd message = finisher_poll(flight);

		poll(&message, 1, FL_FINISHER_PERIOD_MS);
	}
}

static bool wants_more(const struct flight *flight)
{
	u64 limit = flight->recorder->options->dump_count;

	return (!limit || flight->written < limit) && flight->room >= FL_MIN_MAX_SIZE;
}

static void stop(struct flight *flight)
{
	fl_pt_recorder_stop(flight->pt);
	fl_recorder_stop(flight->recorder);
}

static enum fl_status follow(struct flight *flight, struct fl_error *err)
{
	struct fl_recorder *recorder = flight->recorder;
	struct fl_session *session = &recorder->session;
	enum fl_status status = FL_OK;

	while (!status && !recorder->over && wants_more(flight)) {
		const u64 period_ns = flight->pt       ? FL_PT_DRAIN_PERIOD_NS :
				      flight->finisher ? FL_FINISHER_PERIOD_NS :
							 FL_NS_PER_SEC;
		struct pollfd message = finisher_poll(flight);
		bool requested = fl_recorder_wait(recorder, period_ns, &message);
		struct fl_totals totals;

		/* Stopping triggers on whatever is open and too long already. */
		if (recorder->over)
			stop(flight);
		fl_file_table_update(&session->files, session->control);
		/* Each dump has the whole table, so none needs to hear of changes. */
		session->files.revised.count = 0;
		totals = fl_session_totals(session);
		status = fl_child_check(&recorder->child, err);
		if (!status && (requested || totals.triggers != flight->saved_triggers))
			status = save(flight, &totals, err);
		status = status ?: fl_pt_recorder_drain(flight->pt, NULL, err);
		finish_all_but(flight, MAX_UNFINISHED - 1);
		fl_progress(recorder->context, "flight recorder: %s events, %llu dumps",
			    fl_format_count(totals.events).text, flight->written);
	}
	if (!recorder->over)
		stop(flight);
	return status;
}

/* We want to know now, and not at dawn, that dumps can be written there. */
static enum fl_status check_output(const struct fl_recorder *recorder, struct fl_error *err)
{
	struct fl_dump_file file;
	enum fl_status status = fl_dump_file_open(
		&file, recorder->context, recorder->options->output, FL_FORMAT_VERSION, err);

	fl_dump_file_close(&file);
	return status;
}

enum fl_status fl_record_flight(struct fl_recorder *recorder, struct fl_error *err)
{
	struct flight flight = { .recorder = recorder,
				 .room = recorder->options->max_size ?: FL_UNKNOWN };
	enum fl_status status = check_output(recorder, err) ?: fl_recorder_start(recorder, err);

	/* The module renews its table when that is full, and names again whatever is still in use.
	 */
	recorder->session.files.remembered = 2 *
					     FL_MAX(recorder->options->max_files, FL_DEFAULT_FILES);
	if (!status) {
		flight.pt = fl_create_pt_if_asked(recorder);
		status = fl_pt_recorder_start(flight.pt, NULL, err);
	}
	if (!status) {
		fl_recorder_run_command(recorder);
		status = follow(&flight, err);
	}
	fl_pt_recorder_destroy(flight.pt);
	fl_session_close(&recorder->session);
	finish_all_but(&flight, 0);
	if (flight.room < FL_MIN_MAX_SIZE)
		fl_warn(recorder->context, "the recording stopped early, at --max-size");
	if (!status && !flight.written)
		fl_notice(recorder->context,
			  "nothing triggered the flight recorder, so there is no dump");
	return status;
}
