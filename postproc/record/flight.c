// SPDX-License-Identifier: GPL-2.0
/* The flight recorder: recent history stays in the rings until something asks for a dump. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/context.h"
#include "base/text.h"
#include "dump/page.h"
#include "record/recorder.h"

#define MAX_PACKERS 4

struct flight {
	struct fl_recorder *recorder;
	u64 saved_triggers;
	u64 dumps;
	u64 last_number;
	pid_t packers[MAX_PACKERS]; /* by dump number; 0 for none */
};

static char *describe_trigger(const struct flight *flight, const struct fl_totals *totals)
{
	const struct fl_tsc_clock clock = fl_clock_of(&flight->recorder->session.info);
	u64 count = totals->triggers - flight->saved_triggers;
	char others[48] = "";

	if (!count)
		return fl_strdup("SIGUSR2");
	if (count > 1)
		snprintf(others, sizeof(others), ", and %llu more before it", count - 1);
	return fl_asprintf(
		"%s of %s in thread %d%s",
		totals->trigger_cause == FL_TRIGGER_EXEC ? "an exec" : "a fault",
		fl_format_duration(fl_ticks_to_ns(&clock, clock.start + totals->trigger_duration))
			.text,
		totals->trigger_tid, others);
}

/* A number that is taken is passed over: last night's dump may be the only one of its kind. */
static enum fl_status create_numbered(struct flight *flight, struct fl_error *err)
{
	struct fl_recorder *recorder = flight->recorder;
	enum fl_status status;
	char *path = NULL;

	do {
		free(path);
		path = fl_asprintf("%s.%llu", recorder->options->output, ++flight->last_number);
	} while (!access(path, F_OK));
	status = fl_dump_file_create(&recorder->file, path, FL_FORMAT_VERSION, err);
	free(path);
	return status;
}

static void await_packer(pid_t *packer)
{
	if (*packer)
		waitpid(*packer, NULL, 0);
	*packer = 0;
}

/*
 * Packing can take seconds, and a trigger that waited for it would leave the rings no room for
 * the next stall. So a child does it; the dump is whole already, whatever becomes of that.
 */
static void finish_in_background(struct flight *flight, const char *trigger)
{
	pid_t *packer = &flight->packers[flight->dumps % MAX_PACKERS];
	struct fl_recorder *recorder = flight->recorder;
	pid_t pid;

	await_packer(packer);
	pid = fork();
	if (pid > 0) {
		*packer = pid;
		fl_dump_file_close(&recorder->file);
		return;
	}
	if (pid < 0) {
		fl_recorder_finish_dump(recorder, trigger);
		return;
	}
	/* The recording must end with the recorder, and the job matters more than the packing. */
	fl_session_close(&recorder->session);
	setpriority(PRIO_PROCESS, 0, 0);
	fl_recorder_finish_dump(recorder, trigger);
	_exit(0);
}

static enum fl_status save(struct flight *flight, const struct fl_totals *totals,
			   struct fl_error *err)
{
	struct fl_recorder *recorder = flight->recorder;
	struct fl_session *session = &recorder->session;
	enum fl_status status;
	char *trigger;
	int snapshot;

	fl_pt_recorder_stop(recorder->pt);
	status = fl_session_snapshot(session, &snapshot, err);
	if (status)
		return status;
	/* The module has its copy, so the rings can go round again while we write. */
	trigger = describe_trigger(flight, totals);
	flight->saved_triggers = totals->triggers;
	if (recorder->options->trigger_ns)
		ioctl(session->control, FL_IOC_REARM, &flight->saved_triggers);

	status = create_numbered(flight, err) ?: fl_recorder_begin_dump(recorder, trigger, err);
	status = status ?: fl_pt_recorder_snapshot(recorder->pt, &recorder->file.writer, err);
	if (status)
		close(snapshot);
	else
		status = fl_recorder_end_dump(recorder, snapshot, err);
	if (!status) {
		u64 size = recorder->file.writer.size;

		finish_in_background(flight, trigger);
		session->max_size -= FL_MIN(size, session->max_size);
		session->full |= session->max_size < FL_MIN_MAX_SIZE;
		flight->dumps++;
	}
	free(trigger);
	return status;
}

static bool wants_more(const struct flight *flight)
{
	const struct fl_recorder *recorder = flight->recorder;
	u64 limit = recorder->options->dump_count;

	return (!limit || flight->dumps < limit) && !recorder->session.full;
}

enum fl_status fl_record_flight(struct fl_recorder *recorder, struct fl_error *err)
{
	struct fl_session *session = &recorder->session;
	struct flight flight = { .recorder = recorder };
	enum fl_status status = FL_OK;

	while (!status && !recorder->over && wants_more(&flight)) {
		bool requested = fl_recorder_wait(recorder, FL_NS_PER_SEC);
		struct fl_totals totals;

		/* Stopping triggers on whatever is open and too long already. */
		if (recorder->over)
			fl_recorder_stop(recorder);
		fl_file_table_update(&session->files, session->control);
		totals = fl_session_totals(session);
		if (requested || totals.triggers != flight.saved_triggers)
			status = save(&flight, &totals, err);
		status = status ?: fl_pt_recorder_drain(recorder->pt, NULL, err);
		fl_progress(FL_GLOBAL, "flight recorder: %s events, %llu dumps",
			    fl_format_count(totals.events).text, flight.dumps);
	}
	if (!recorder->over)
		fl_recorder_stop(recorder);
	fl_session_close(session);
	for (int i = 0; i < MAX_PACKERS; i++)
		await_packer(&flight.packers[i]);
	if (!status && !flight.dumps)
		fl_notice(FL_GLOBAL, "nothing triggered the flight recorder, so there is no dump");
	return status;
}
