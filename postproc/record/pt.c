// SPDX-License-Identifier: GPL-2.0
#include "record/pt.h"

#include "base/source.h"
#include "record/pt_events.h"
#include "perfdata/writer.h"
#include "symbols/kernel_text.h"

/* Of sideband: some hundred thousand context switches, far more than a trace buffer spans. */
#define HISTORY_SIZE (8U << 20)

/* The tasks as they were at one moment, and all that the kernel has reported since. */
struct history {
	struct fl_buf tasks;
	struct fl_buf records;
};

struct fl_pt_recorder {
	struct fl_context *context;
	struct fl_pt_pmu pmu;
	struct fl_pt_events events;
	const u64 *max_size;
	s32 pid;
	bool flight;
	bool full;
	bool tracing;
	bool warned_of_text;
	struct fl_buf pending; /* records not yet written */
	struct history older; /* a flight recorder's */
	struct history newer;
};

struct fl_pt_recorder *fl_pt_recorder_create(s32 pid, bool flight, const struct fl_session *session)
{
	struct fl_pt_recorder *recorder = fl_calloc(1, sizeof(*recorder));
	struct fl_perf_pt_info *info = &recorder->pmu.info;
	enum fl_status status;
	struct fl_error why;

	recorder->context = session->context;
	status = fl_pt_pmu_read(FL_PT_PMU_DIRECTORY, &recorder->pmu, &why);
	status = status ?: fl_pt_events_open(&recorder->events, &recorder->pmu, pid, flight, &why);
	if (!status && (session->info.clock != FL_CLOCK_TSC ||
			!fl_pt_ring_clock(&recorder->events.cpus.items[0].trace, info)))
		status = fl_fail(&why, FL_E_UNSUPPORTED, "the kernel does not trust the TSC");
	if (status) {
		fl_warn(recorder->context, "--pt: %s; recording the rest", why.text);
		fl_pt_recorder_destroy(recorder);
		return NULL;
	}
	if (pid != FL_NO_ID && !recorder->events.attr.inherit) {
		fl_warn(recorder->context,
			"--pt: process %d has too many threads to trace one by one, so PT traces "
			"every task; pick it out with --pid when reading",
			pid);
		pid = FL_NO_ID;
	}
	info->switch_source = FL_PERF_SWITCH_CPU_WIDE;
	info->per_cpu = true;
	info->snapshot = flight;
	recorder->max_size = &session->max_size;
	recorder->pid = pid;
	recorder->flight = flight;
	return recorder;
}

static void history_deinit(struct history *history)
{
	fl_buf_deinit(&history->tasks);
	fl_buf_deinit(&history->records);
	*history = (struct history){};
}

void fl_pt_recorder_destroy(struct fl_pt_recorder *recorder)
{
	if (!recorder)
		return;
	fl_pt_events_close(&recorder->events);
	history_deinit(&recorder->older);
	history_deinit(&recorder->newer);
	fl_buf_deinit(&recorder->pending);
	free(recorder);
}

static void set_tracing(struct fl_pt_recorder *recorder, bool on)
{
	recorder->tracing = on;
	fl_vec_for_each(cpu, &recorder->events.cpus)
		fl_pt_cpu_trace(cpu, on);
}

/* Once something does not fit, nothing more is written, so that what there is stays whole. */
static bool fits(struct fl_pt_recorder *recorder, const struct fl_dump_writer *writer, u64 size)
{
	if (!recorder->full && writer->size + size > *recorder->max_size / 4 * 3) {
		fl_warn(recorder->context,
			"--pt: the trace stops here, at --max-size; recording the rest");
		recorder->full = true;
		set_tracing(recorder, false);
	}
	return !recorder->full;
}

static enum fl_status write_code(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				 struct fl_error *err)
{
	struct fl_kallsyms *symbols = NULL;
	struct fl_source kallsyms;
	struct fl_buf text = {};
	enum fl_status status;
	struct fl_error why;
	size_t symbols_size;

	if (fl_source_open(recorder->context, &kallsyms, "/proc/kallsyms", &why) ||
	    fl_kallsyms_parse(recorder->context, kallsyms.data, kallsyms.size, kallsyms.name,
			      &symbols, &why) ||
	    fl_copy_kernel_text("/proc/kcore", symbols, &text, &why)) {
		if (!recorder->warned_of_text)
			fl_warn(recorder->context, "--pt: %s; only user code will be decoded",
				why.text);
		recorder->warned_of_text = true;
		text.size = 0;
	}
	symbols_size = kallsyms.size;
	/* Both pack to well under half. */
	if (!fits(recorder, writer, (text.size + kallsyms.size) / 2))
		text.size = symbols_size = 0;
	status = fl_dump_write_stream(writer, FL_STREAM_KERNEL_TEXT, FL_CHUNK_ZSTD, text.data,
				      text.size, err);
	if (!status)
		status = fl_dump_write_stream(writer, FL_STREAM_ALL_KERNEL_SYMBOLS, FL_CHUNK_ZSTD,
					      kallsyms.data, symbols_size, err);
	fl_buf_deinit(&text);
	fl_kallsyms_destroy(symbols);
	fl_source_close(&kallsyms);
	return status;
}

static enum fl_status flush(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
			    struct fl_error *err)
{
	size_t size = recorder->pending.size;

	recorder->pending.size = 0;
	return fl_dump_write_stream(writer, FL_STREAM_PERF_DATA, 0, recorder->pending.data, size,
				    err);
}

static enum fl_status finish_writing(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				     struct fl_error *err)
{
	return fits(recorder, writer, recorder->pending.size) ? flush(recorder, writer, err) :
								FL_OK;
}

static enum fl_status write_trace(struct fl_pt_recorder *recorder, const struct fl_pt_cpu *cpu,
				  const struct fl_pt_span *span, struct fl_dump_writer *writer,
				  struct fl_error *err)
{
	static const u8 zeros[8];
	size_t size = span->size[0] + span->size[1], padding;
	enum fl_status status;

	if (!size || !fits(recorder, writer, recorder->pending.size + size))
		return FL_OK;
	padding = fl_pt_add_trace_header(&recorder->pending, cpu - recorder->events.cpus.items,
					 cpu->number, span->offset, size);
	status = flush(recorder, writer, err);
	for (int i = 0; !status && i < 2; i++)
		status = fl_dump_write_stream(writer, FL_STREAM_PERF_DATA, 0, span->part[i],
					      span->size[i], err);
	return status ?: fl_dump_write_stream(writer, FL_STREAM_PERF_DATA, 0, zeros, padding, err);
}

static void take_records(struct fl_pt_recorder *recorder, struct fl_buf *out)
{
	fl_vec_for_each(cpu, &recorder->events.cpus) {
		fl_pt_ring_take_records(&cpu->sideband, out);
		fl_pt_ring_take_records(&cpu->trace, out);
	}
}

/* The older half goes whole, so what is kept always begins with a picture of the tasks. */
static void keep_history(struct fl_pt_recorder *recorder)
{
	if (recorder->newer.records.size > HISTORY_SIZE) {
		history_deinit(&recorder->older);
		recorder->older = recorder->newer;
		recorder->newer = (struct history){};
		/* By now, what the traced process started may be anywhere. */
		fl_pt_add_processes(&recorder->newer.tasks, "/proc", FL_NO_ID);
	}
	take_records(recorder, &recorder->newer.records);
}

enum fl_status fl_pt_recorder_start(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				    struct fl_error *err)
{
	enum fl_status status = FL_OK;

	if (!recorder)
		return FL_OK;
	if (recorder->flight) {
		fl_pt_add_processes(&recorder->newer.tasks, "/proc", recorder->pid);
	} else {
		fl_pt_add_preamble(&recorder->pending, &recorder->events.attr, &recorder->pmu.info);
		fl_pt_add_processes(&recorder->pending, "/proc", recorder->pid);
		status = write_code(recorder, writer, err);
	}
	set_tracing(recorder, !recorder->full);
	return status;
}

enum fl_status fl_pt_recorder_drain(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				    struct fl_error *err)
{
	if (!recorder || recorder->full)
		return FL_OK;
	if (recorder->flight) {
		keep_history(recorder);
		return FL_OK;
	}
	take_records(recorder, &recorder->pending);
	fl_vec_for_each(cpu, &recorder->events.cpus) {
		struct fl_pt_span span = fl_pt_ring_new_trace(&cpu->trace);
		enum fl_status status = write_trace(recorder, cpu, &span, writer, err);

		if (status)
			return status;
		fl_pt_ring_release_trace(&cpu->trace, &span);
		/* The kernel turns off an event whose ring has filled. */
		if (span.size[0] && recorder->tracing)
			fl_pt_cpu_trace(cpu, true);
	}
	return finish_writing(recorder, writer, err);
}

void fl_pt_recorder_stop(struct fl_pt_recorder *recorder)
{
	if (recorder)
		set_tracing(recorder, false);
}

static enum fl_status write_snapshot(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				     struct fl_error *err)
{
	const struct history *older = &recorder->older, *newer = &recorder->newer;
	const struct fl_buf *tasks = older->records.size ? &older->tasks : &newer->tasks;
	struct fl_buf *out = &recorder->pending;

	out->size = 0;
	fl_pt_add_preamble(out, &recorder->events.attr, &recorder->pmu.info);
	fl_buf_add(out, tasks->data, tasks->size);
	fl_buf_add(out, older->records.data, older->records.size);
	fl_buf_add(out, newer->records.data, newer->records.size);
	fl_vec_for_each(cpu, &recorder->events.cpus) {
		struct fl_pt_span span = fl_pt_ring_snapshot(&cpu->trace);
		enum fl_status status = write_trace(recorder, cpu, &span, writer, err);

		if (status)
			return status;
	}
	return finish_writing(recorder, writer, err);
}

enum fl_status fl_pt_recorder_snapshot(struct fl_pt_recorder *recorder,
				       struct fl_dump_writer *writer, struct fl_error *err)
{
	enum fl_status status;

	if (!recorder || recorder->full)
		return FL_OK;
	take_records(recorder, &recorder->newer.records);
	status = write_snapshot(recorder, writer, err);
	set_tracing(recorder, !recorder->full);
	return status ?: write_code(recorder, writer, err);
}
