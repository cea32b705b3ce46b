// SPDX-License-Identifier: GPL-2.0
#include "input/pt_reader.h"

#include "pt/packets.h"
#include "pt/pass.h"

struct pt_reader {
	struct fl_reader reader;
	struct fl_pt_trace trace;
	struct fl_pt_code code;
	struct fl_pt_pass *pass;
};

static enum fl_status start(struct fl_reader *reader, const struct fl_demand *demand,
			    struct fl_error *err)
{
	struct pt_reader *pt = container_of(reader, struct pt_reader, reader);
	const struct fl_recording *loaded = &pt->trace.data->recording;

	fl_pt_pass_destroy(pt->pass);
	reader->recording.damage = loaded->damage;
	reader->recording.first_damage = loaded->first_damage;
	reader->recording.counters = NULL;
	reader->recording.counter_count = 0;
	pt->pass = fl_pt_pass_create(&pt->code, demand);
	return FL_OK;
}

static enum fl_status next(struct fl_reader *reader, const struct fl_event **event,
			   struct fl_error *err)
{
	*event = fl_pt_pass_next(container_of(reader, struct pt_reader, reader)->pass);
	return *event ? FL_OK : FL_END;
}

static void destroy(struct fl_reader *reader)
{
	struct pt_reader *pt = container_of(reader, struct pt_reader, reader);

	fl_pt_pass_destroy(pt->pass);
	fl_pt_code_close(&pt->code);
	fl_pt_trace_deinit(&pt->trace);
	fl_perf_data_destroy(pt->trace.data);
	free(pt);
}

static const struct fl_reader_ops ops = { start, next, destroy };

static void describe(struct pt_reader *pt)
{
	struct fl_recording *recording = &pt->reader.recording;
	const struct fl_pt_trace *trace = &pt->trace;

	recording->content = FL_HAS_BRANCHES | FL_HAS_TIME;
	recording->clock = trace->timed ? "tsc" : "instructions";
	recording->tsc = (struct fl_tsc_clock){ fl_pt_trace_first_tsc(trace), trace->clock.mult,
						trace->clock.shift };
}

static void warn_of_flaws(const struct pt_reader *pt)
{
	const struct fl_perf_data *data = pt->trace.data;
	struct fl_context *context = data->source->context;
	const char *name = data->source->name;

	if (data->lost_records)
		fl_warn(context,
			"%s: perf lost %llu records, so some code or threads may be misnamed", name,
			data->lost_records);
	if (data->aux.partial)
		fl_warn(context,
			"%s: part of the trace is missing: this processor cannot trace while KVM "
			"has it; stop the virtual machines, or unload kvm_intel",
			name);
	if (!pt->trace.streams.count)
		fl_warn(context, "%s: its Intel PT trace is empty", name);
	else if (!pt->trace.timed)
		fl_warn(context, "%s: has no clock, so each instruction is counted as 1 ns", name);
	if (!fl_perf_has_pt(data) && !pt->trace.options->image_count && !pt->code.kernel.file.found)
		fl_warn(context,
			"%s: raw PT does not say what code it ran; give --image FILE@ADDRESS",
			name);
}

enum fl_status fl_pt_reader_create(struct fl_perf_data *data, const struct fl_perf_saved *saved,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err)
{
	struct pt_reader *pt = fl_calloc(1, sizeof(*pt));
	enum fl_status status = FL_OK;

	pt->reader =
		(struct fl_reader){ .ops = &ops, .recording = data->recording, .uses = FL_PT_USES };
	pt->trace = (struct fl_pt_trace){ data, options, &pt->reader.recording };
	if (fl_perf_has_pt(data))
		fl_pt_trace_from_perf(&pt->trace);
	else
		status = fl_pt_trace_from_raw(&pt->trace, err);
	if (!status)
		status = fl_pt_code_open(&pt->code, &pt->trace, saved, err);
	if (status) {
		destroy(&pt->reader);
		return status;
	}
	describe(pt);
	warn_of_flaws(pt);
	*reader = &pt->reader;
	return FL_OK;
}

static bool is_raw_pt(const struct fl_source *source, const struct fl_read_options *options)
{
	size_t size = options->image_count ? source->size :
					     FL_MIN(source->size, FL_RAW_PT_SYNC_WITHIN);
	size_t psb = fl_pt_find_psb(source->data, size);

	/* Programs that handle PT have the pattern in them, but not a whole header. */
	return psb < size && (options->image_count ||
			      fl_pt_read_sync(source->data + psb, source->size - psb).size);
}

static enum fl_status create_raw(const struct fl_source *source,
				 const struct fl_read_options *options, struct fl_reader **reader,
				 struct fl_error *err)
{
	struct fl_perf_data *data = fl_perf_data_create(source);

	data->recording.format = "raw Intel PT";
	return fl_pt_reader_create(data, &(struct fl_perf_saved){}, options, reader, err);
}

const struct fl_format fl_format_raw_pt = { is_raw_pt, create_raw };

bool fl_pt_reader_extent(const struct fl_reader *reader, u64 *first, u64 *last)
{
	const struct pt_reader *pt = container_of(reader, struct pt_reader, reader);

	if (reader->ops != &ops)
		return false;
	*first = fl_pt_trace_first_tsc(&pt->trace);
	*last = fl_pt_trace_last_tsc(&pt->trace);
	return true;
}
