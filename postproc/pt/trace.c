// SPDX-License-Identifier: GPL-2.0
#include "pt/trace.h"

/* Bits of the intel_pt event's config that AUXTRACE_INFO does not describe. */
#define CONFIG_PASS_THROUGH (1ULL << 0)
#define CONFIG_BRANCH (1ULL << 13)
#define CONFIG_NO_TNT (1ULL << 55)

/* With no switches to go by, the stream is its thread's, or else the last process's to map code. */
static void assign_tasks(struct fl_pt_trace *trace, struct fl_pt_stream *stream)
{
	const struct fl_perf_thread *thread = fl_perf_thread_of(&trace->data->sideband,
								stream->tid);
	struct fl_perf_turn *turn;

	stream->schedule = fl_perf_schedule_of(&trace->data->sideband, stream->cpu);
	if (stream->schedule)
		return;
	turn = fl_vec_push(&stream->sole_task.turns);
	turn->tid = stream->tid != FL_NO_ID ? stream->tid : trace->data->sideband.last_mapper;
	turn->pid = thread && stream->tid != FL_NO_ID ?
			    thread->names.items[thread->names.count - 1].pid :
			    turn->tid;
	stream->schedule = &stream->sole_task;
}

static void index_trace(struct fl_pt_trace *trace)
{
	bool has_tsc = false;

	fl_vec_for_each(stream, &trace->streams) {
		fl_pt_stream_join(stream, trace->snapshots);
		has_tsc |= fl_pt_stream_slice(stream, trace->data->source, trace->snapshots);
	}
	trace->timed = has_tsc && trace->clock.mult;
	if (!trace->timed)
		trace->clock.mult = 0;
	fl_perf_sideband_settle(&trace->data->sideband, &trace->clock);
	fl_vec_for_each(poke, &trace->data->aux.pokes)
		poke->tsc = fl_perf_tsc_of(&trace->clock, poke->tsc);
	fl_vec_for_each(stream, &trace->streams) {
		assign_tasks(trace, stream);
		fl_vec_for_each(slice, &stream->slices)
			slice->tsc = trace->timed ? slice->tsc : 0;
	}
}

/* "GenuineIntel,6,78,3", or with dashes and in hexadecimal from some builds of perf. */
static void read_cpu(struct pt_config *config, const char *text)
{
	const char *vendor = "GenuineIntel";
	unsigned long parts[3] = {};
	char *next;

	if (!text || strncmp(text, vendor, strlen(vendor)) != 0)
		return;
	next = (char *)text + strlen(vendor);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && *next; i++)
		parts[i] = strtoul(next + 1, &next, i && *next == '-' ? 16 : 10);
	config->cpu = (struct pt_cpu){ pcv_intel, parts[0], parts[1], parts[2] };
	/* libipt refuses models newer than itself, for which it knows no errata. */
	if (pt_cpu_errata(&config->errata, &config->cpu) < 0)
		config->errata = (struct pt_errata){};
}

/* "filter 0x1000/0x20@/bin/true, filter 0xffffffff81000000/0x40", as perf gave it the kernel. */
static void read_filters(struct fl_pt_trace *trace, const char *text)
{
	/* With start and stop points, any address may be traced. */
	if (!strncmp(text, "start ", 6) || strstr(text, ",start ") || strstr(text, " start "))
		return;
	while ((text = strstr(text, "filter "))) {
		struct fl_pt_filter *filter = fl_vec_push(&trace->filters);
		char *next;

		filter->start = strtoull(text + strlen("filter "), &next, 0);
		next += strspn(next, " /");
		filter->size = strtoull(next, &next, 0);
		next += strspn(next, " ");
		if (*next == '@') {
			next += 1 + strspn(next + 1, " ");
			filter->path = fl_intern_bytes(trace->recording->context, next,
						       strcspn(next, ", \t\n"));
		}
		text = next;
	}
}

static void apply_attr(struct fl_pt_trace *trace, const struct perf_event_attr *attr)
{
	u64 period_mask = trace->data->aux.info.mtc_period_mask;

	trace->traces_kernel |= !attr->exclude_kernel;
	if (period_mask)
		trace->config.mtc_freq =
			(attr->config & period_mask) >> __builtin_ctzll(period_mask) & 0xf;
	if ((attr->config & CONFIG_NO_TNT) ||
	    (attr->config & (CONFIG_PASS_THROUGH | CONFIG_BRANCH)) == CONFIG_PASS_THROUGH)
		fl_warn(trace->recording->context,
			"%s: was recorded with notnt or branch=0, so its calls cannot be followed",
			trace->recording->name);
}

static void apply_settings(struct fl_pt_trace *trace)
{
	const struct fl_perf_data *data = trace->data;
	const struct fl_perf_pt_info *info = &data->aux.info;

	trace->clock = (struct fl_perf_clock){ info->time_zero, info->time_mult, info->time_shift };
	if (!trace->clock.mult)
		trace->clock = data->aux.conversion;
	if (trace->clock.shift > 32)
		trace->clock.mult = 0;
	trace->snapshots = info->snapshot;
	trace->config.cpuid_0x15_ebx = info->tsc_ctc_numerator;
	trace->config.cpuid_0x15_eax = info->tsc_ctc_denominator;
	trace->config.nom_freq = info->max_nonturbo_ratio;
	read_cpu(&trace->config, data->cpuid);
	read_filters(trace, data->aux.filters ?: "");
	fl_vec_for_each(event, &data->attrs.events) {
		if ((*event)->attr.type == info->pmu_type)
			apply_attr(trace, &(*event)->attr);
	}
}

static void gather_streams(struct fl_pt_trace *trace)
{
	FL_VEC(size_t) numbers = {}; /* by buffer: its stream's number, counting from 1 */

	fl_vec_for_each(chunk, &trace->data->aux.chunks) {
		const struct fl_perf_auxtrace *head = &chunk->head;
		struct fl_pt_stream *stream;

		while (numbers.count <= head->index)
			fl_vec_push(&numbers);
		if (!numbers.items[head->index]) {
			*fl_vec_push(&trace->streams) = (struct fl_pt_stream){
				.cpu = FL_MAX(head->cpu, FL_NO_ID), .tid = head->tid
			};
			numbers.items[head->index] = trace->streams.count;
		}
		stream = &trace->streams.items[numbers.items[head->index] - 1];
		*fl_vec_push(&stream->chunks) =
			(struct fl_pt_chunk){ .data = chunk->data,
					      .size = head->size,
					      .offset = head->offset,
					      .reference = head->reference };
	}
	fl_vec_deinit(&numbers);
}

static void place_losses(struct fl_pt_trace *trace)
{
	struct fl_map streams = {};

	fl_vec_for_each(stream, &trace->streams)
		fl_map_put(&streams, stream->cpu, stream->cpu == FL_NO_ID ? stream->tid : 0,
			   stream);
	fl_vec_for_each(loss, &trace->data->aux.losses) {
		struct fl_pt_stream *stream = fl_map_get(&streams, FL_NO_ID, loss->tid);

		stream = stream ?: fl_map_get(&streams, loss->cpu, 0);
		if (stream)
			*fl_vec_push(&stream->losses) = loss->offset;
	}
	fl_map_deinit(&streams);
}

void fl_pt_trace_from_perf(struct fl_pt_trace *trace)
{
	apply_settings(trace);
	gather_streams(trace);
	place_losses(trace);
	index_trace(trace);
}

enum fl_status fl_pt_trace_from_raw(struct fl_pt_trace *trace, struct fl_error *err)
{
	const struct fl_source *source = trace->data->source;
	struct fl_pt_stream *stream = fl_vec_push(&trace->streams);

	stream->cpu = stream->tid = FL_NO_ID;
	*fl_vec_push(&stream->chunks) = (struct fl_pt_chunk){ .data = source->data,
							      .size = source->size };
	/* It is often a ring's contents, which begin anywhere. */
	trace->snapshots = true;
	index_trace(trace);
	if (!stream->slices.count)
		return fl_fail(err, FL_E_CORRUPT, "%s: is not raw Intel PT: it has no sync point",
			       source->name);
	return FL_OK;
}

u64 fl_pt_trace_first_tsc(const struct fl_pt_trace *trace)
{
	u64 first = UINT64_MAX;

	fl_vec_for_each(stream, &trace->streams) {
		if (stream->slices.count && stream->slices.items[0].tsc)
			first = FL_MIN(first, stream->slices.items[0].tsc);
	}
	return first == UINT64_MAX ? 0 : first;
}

u64 fl_pt_slice_end_tsc(const struct fl_pt_stream *stream, size_t index)
{
	const struct fl_pt_slice *slice = &stream->slices.items[index];
	u64 copied = stream->chunks.items[stream->chunks.count - 1].reference;

	if (index + 1 < stream->slices.count)
		return slice[1].tsc;
	return copied > slice->tsc ? copied : UINT64_MAX;
}

u64 fl_pt_trace_last_tsc(const struct fl_pt_trace *trace)
{
	u64 last = 0;

	fl_vec_for_each(stream, &trace->streams) {
		if (stream->slices.count)
			last = FL_MAX(last, fl_pt_slice_end_tsc(stream, stream->slices.count - 1));
	}
	return last;
}

void fl_pt_trace_deinit(struct fl_pt_trace *trace)
{
	fl_vec_for_each(stream, &trace->streams)
		fl_pt_stream_deinit(stream);
	fl_vec_deinit(&trace->streams);
	fl_vec_deinit(&trace->filters);
}
