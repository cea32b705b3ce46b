// SPDX-License-Identifier: GPL-2.0
#include "input/pt_reader.h"

#include "perfdata/format.h"
#include "pt/packets.h"
#include "pt/pass.h"

/* Raw PT from a ring begins anywhere, but a sync point comes soon. */
#define RAW_SYNC_WITHIN (256U << 10)

struct pt_reader {
	struct fl_reader reader;
	struct fl_pt_trace trace;
	struct fl_pt_code code;
	struct fl_pt_pass *pass;
	/* What loading found, which a new pass must not forget. */
	u64 damage;
	struct fl_error first_damage;
};

static enum fl_status start(struct fl_reader *reader, const struct fl_demand *demand,
			    struct fl_error *err)
{
	struct pt_reader *pt = container_of(reader, struct pt_reader, reader);

	fl_pt_pass_destroy(pt->pass);
	reader->recording.damage = pt->damage;
	reader->recording.first_damage = pt->first_damage;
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
	free(pt);
}

static const struct fl_reader_ops ops = { start, next, destroy };

static void describe(struct pt_reader *pt)
{
	struct fl_recording *recording = &pt->reader.recording;
	const struct fl_pt_trace *trace = &pt->trace;

	recording->content = FL_HAS_BRANCHES | FL_HAS_TIME;
	recording->clock = trace->timed ? "tsc" : "instructions";
	recording->duration_ns = FL_UNKNOWN;
	recording->tsc = (struct fl_tsc_clock){ fl_pt_trace_first_tsc(trace), trace->clock.mult,
						trace->clock.shift };
	pt->damage = recording->damage;
	pt->first_damage = recording->first_damage;
	if (!trace->streams.count)
		fl_warn(FL_GLOBAL, "%s: its Intel PT trace is empty", recording->name);
	else if (!trace->timed)
		fl_warn(FL_GLOBAL, "%s: has no clock, so each instruction is counted as 1 ns",
			recording->name);
}

static bool is_perf_data(const struct fl_source *source, const struct fl_read_options *options)
{
	return source->size >= strlen(FL_PERF_MAGIC) &&
	       !memcmp(source->data, FL_PERF_MAGIC, strlen(FL_PERF_MAGIC));
}

enum fl_status fl_pt_reader_create(const struct fl_source *source, const struct fl_pt_saved *saved,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err)
{
	struct pt_reader *pt = fl_calloc(1, sizeof(*pt));
	bool is_raw = !is_perf_data(source, options);
	enum fl_status status;

	pt->reader.ops = &ops;
	pt->reader.recording.context = source->context;
	pt->reader.recording.name = source->name;
	pt->reader.recording.format = is_raw ? "raw Intel PT" : "perf.data";
	pt->trace = (struct fl_pt_trace){ .source = source,
					  .options = options,
					  .recording = &pt->reader.recording,
					  .saved = *saved };
	status = is_raw ? fl_pt_load_raw(&pt->trace, err) : fl_pt_load_perf(&pt->trace, err);
	if (!status)
		status = fl_pt_code_open(&pt->code, &pt->trace, err);
	if (status) {
		destroy(&pt->reader);
		return status;
	}
	describe(pt);
	if (is_raw && !options->image_count && !pt->code.kernel_file.found)
		fl_warn(FL_GLOBAL,
			"%s: raw PT does not say what code it ran; give --image FILE@ADDRESS",
			source->name);
	*reader = &pt->reader;
	return FL_OK;
}

static enum fl_status create(const struct fl_source *source, const struct fl_read_options *options,
			     struct fl_reader **reader, struct fl_error *err)
{
	static const struct fl_pt_saved nothing;

	return fl_pt_reader_create(source, &nothing, options, reader, err);
}

static bool is_raw_pt(const struct fl_source *source, const struct fl_read_options *options)
{
	size_t size = options->image_count ? source->size : FL_MIN(source->size, RAW_SYNC_WITHIN);
	size_t psb = fl_pt_find_psb(source->data, size);

	/* Programs that handle PT have the pattern in them, but not a whole header. */
	return psb < size && (options->image_count ||
			      fl_pt_read_sync(source->data + psb, source->size - psb).size);
}

const struct fl_format fl_format_perf_data = { is_perf_data, create };
const struct fl_format fl_format_raw_pt = { is_raw_pt, create };

bool fl_is_pt_reader(const struct fl_reader *reader)
{
	return reader->ops == &ops;
}

void fl_pt_reader_extent(const struct fl_reader *reader, u64 *first, u64 *last)
{
	const struct pt_reader *pt = container_of(reader, struct pt_reader, reader);

	*first = fl_pt_trace_first_tsc(&pt->trace);
	*last = fl_pt_trace_last_tsc(&pt->trace);
}
