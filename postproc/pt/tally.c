// SPDX-License-Identifier: GPL-2.0
#include "pt/tally.h"

#include "base/text.h"

#define MAX_MISSING_WARNINGS 8

static const struct {
	const char *counter;
	const char *words;
} causes[FL_PT_CAUSE_COUNT] = {
	[FL_PT_CAUSE_OVERFLOW] = { "overflow_gaps", "from overflows" },
	[FL_PT_CAUSE_LOST] = { "lost_data_gaps", "from lost data" },
	[FL_PT_CAUSE_NO_CODE] = { "missing_code_gaps", "from missing code" },
	[FL_PT_CAUSE_ERROR] = { "decode_error_gaps", "from decode errors" },
};

static struct fl_context *context_of(const struct fl_pt_tally *tally)
{
	return tally->code->trace->recording->context;
}

static void note_bad_packet(const struct fl_pt_trace *trace, const struct fl_pt_stream *stream,
			    u64 position)
{
	u64 offset = fl_pt_stream_file_offset(stream, trace->data->source, position);
	struct fl_error what;

	fl_fail(&what, FL_E_CORRUPT,
		"%s: %s 0x%llx: not a PT packet; skipping to the next sync point",
		trace->recording->name, offset == FL_UNKNOWN ? "trace byte" : "offset",
		offset == FL_UNKNOWN ? position : offset);
	fl_note_damage(trace->recording, &what);
}

static void count_slice(struct fl_pt_tally *tally, const struct fl_pt_stream *stream,
			const struct fl_pt_slice *slice, struct fl_buf *scratch)
{
	const struct fl_pt_trace *trace = tally->code->trace;
	const u8 *bytes = fl_pt_stream_bytes(stream, slice->begin, slice->end, scratch);
	size_t total = slice->end - slice->begin;

	for (size_t at = 0, size; at < total; at += size) {
		const u8 *segment = bytes + at;
		size_t good;

		size = fl_pt_segment_size(segment, total - at);
		good = fl_pt_count_packets(segment, size, at + size == total && !slice->continued,
					   tally->packets);
		if (good < size)
			note_bad_packet(trace, stream, slice->begin + at + good);
	}
	fl_pt_stream_release(stream, trace->data->source, slice->begin, slice->end);
}

void fl_pt_tally_packets(struct fl_pt_tally *tally)
{
	const struct fl_pt_trace *trace = tally->code->trace;
	struct fl_buf scratch = {};
	u64 done = 0;

	fl_vec_for_each(stream, &trace->streams) {
		fl_vec_for_each(slice, &stream->slices) {
			count_slice(tally, stream, slice, &scratch);
			done += slice->end - slice->begin;
			fl_progress(context_of(tally), "%s: counted the packets in %s",
				    trace->recording->name, fl_format_size(done).text);
		}
	}
	fl_buf_deinit(&scratch);
	tally->packets_counted = true;
}

static void warn_of_missing(struct fl_pt_tally *tally, const struct fl_perf_file *file)
{
	const struct fl_pt_trace *trace = tally->code->trace;
	const char *name = trace->recording->name, *path = file->file.path;

	if (fl_map_get(&tally->missing, (uintptr_t)path, 0))
		return;
	fl_map_put(&tally->missing, (uintptr_t)path, 0, tally);
	if (tally->missing.count == MAX_MISSING_WARNINGS + 1)
		fl_warn(context_of(tally), "%s: more code is missing", name);
	if (tally->missing.count > MAX_MISSING_WARNINGS)
		return;
	if (file == &tally->code->kernel.file)
		fl_warn(context_of(tally),
			"%s: the kernel's text is missing%s%s; record with `perf record --kcore`, "
			"or put kcore and kallsyms in --symfs DIR/proc",
			name, *file->problem ? ": " : "", file->problem);
	else if (path[0] == '[' || !strncmp(path, "//", 2))
		fl_warn(context_of(tally), "%s: the code in %s is missing: it was in no file", name,
			path);
	else
		fl_warn(context_of(tally),
			"%s: %s is missing%s%s; --symfs DIR says where binaries are", name, path,
			*file->problem ? ": " : "", file->problem);
}

static const char *missing_code(struct fl_pt_tally *tally, const struct fl_perf_space *space,
				u64 address)
{
	const struct fl_pt_code *code = tally->code;
	struct fl_perf_mapping mapping = { .file = &code->kernel.file };
	struct fl_error text;

	if (!fl_pt_code_find(code, space, address, &mapping) &&
	    (!fl_perf_is_kernel(address) || code->kernel.file.found)) {
		fl_fail(&text, FL_OK, "no code is known at 0x%llx", address);
	} else {
		warn_of_missing(tally, mapping.file);
		fl_fail(&text, FL_OK, "missing image: %s", mapping.file->file.path);
	}
	return fl_intern(context_of(tally), text.text);
}

const char *fl_pt_tally_gap(struct fl_pt_tally *tally, const struct fl_pt_stream *stream,
			    const struct fl_perf_space *space, const struct fl_pt_step *step)
{
	static const struct {
		enum fl_pt_cause cause;
		const char *message;
	} kinds[] = {
		[FL_PT_GAP_OVERFLOW] = { FL_PT_CAUSE_OVERFLOW, "overflow" },
		[FL_PT_GAP_NO_CODE] = { FL_PT_CAUSE_NO_CODE, NULL },
		[FL_PT_GAP_NO_CALLER] = { FL_PT_CAUSE_NO_CODE,
					  "return to a call in an earlier gap" },
		[FL_PT_GAP_GUEST] = { FL_PT_CAUSE_NO_CODE, "a virtual machine's code" },
		[FL_PT_GAP_BAD_PACKET] = { FL_PT_CAUSE_ERROR, "corrupt packet" },
		[FL_PT_GAP_MISMATCH] = { FL_PT_CAUSE_ERROR, "the trace does not match the code" },
	};

	tally->gaps[kinds[step->kind].cause]++;
	if (step->kind == FL_PT_GAP_NO_CODE)
		return missing_code(tally, space, step->address);
	if (step->kind == FL_PT_GAP_BAD_PACKET && !tally->packets_counted)
		note_bad_packet(tally->code->trace, stream, step->position);
	return fl_intern(context_of(tally), kinds[step->kind].message);
}

const char *fl_pt_tally_break(struct fl_pt_tally *tally, enum fl_pt_break why)
{
	tally->gaps[FL_PT_CAUSE_LOST]++;
	return fl_intern(context_of(tally), why == FL_PT_BREAK_LOST ? "lost trace data" :
					    why == FL_PT_BREAK_SNAPSHOT ?
								      "between snapshots" :
								      "trace with no sync point");
}

static void add_counter(struct fl_pt_tally *tally, const char *name, u64 value)
{
	*fl_vec_push(&tally->counters) = (struct fl_counter){ name, value };
}

/* Where the kernel's text is missing, the trace may never be seen to reach them. */
static void warn_of_other_files(struct fl_pt_tally *tally)
{
	const struct fl_pt_trace *trace = tally->code->trace;
	const struct fl_perf_file **files = fl_calloc(trace->data->files.count + 1, sizeof(void *));
	const struct fl_perf_file *file;

	fl_map_for_each(file, &trace->data->files)
		files[file->file.id] = file;
	for (size_t i = 0; i < trace->data->files.count; i++) {
		if (!files[i]->found && files[i]->file.path[0] == '/')
			warn_of_missing(tally, files[i]);
	}
	free(files);
}

static void warn_of_gaps(struct fl_pt_tally *tally, u64 total)
{
	struct fl_buf parts = {};

	if (fl_map_get(&tally->missing, (uintptr_t)tally->code->kernel.file.file.path, 0))
		warn_of_other_files(tally);
	for (int i = 0; i < FL_PT_CAUSE_COUNT; i++) {
		if (tally->gaps[i])
			fl_buf_printf(&parts, "%s%s %s", parts.size ? ", " : "",
				      fl_format_count(tally->gaps[i]).text, causes[i].words);
	}
	fl_warn(context_of(tally), "%s: the trace has %s gap%s: %s",
		tally->code->trace->recording->name, fl_format_count(total).text,
		total == 1 ? "" : "s", fl_buf_string(&parts));
	fl_buf_deinit(&parts);
}

void fl_pt_tally_publish(struct fl_pt_tally *tally)
{
	const struct fl_pt_trace *trace = tally->code->trace;
	u64 bytes = 0, gaps = 0;

	fl_vec_for_each(stream, &trace->streams)
		bytes += stream->size;
	for (int i = 0; i < FL_PT_CAUSE_COUNT; i++)
		gaps += tally->gaps[i];
	tally->counters.count = 0;
	add_counter(tally, "trace_buffers", trace->streams.count);
	add_counter(tally, "trace_bytes", bytes);
	add_counter(tally, "decoded_bytes", tally->decoded_bytes);
	add_counter(tally, "block_decoder_bytes", tally->libipt_bytes);
	for (int i = 0; tally->packets_counted && i < FL_PT_COUNT_KINDS; i++)
		add_counter(tally, fl_pt_count_name(i), tally->packets[i]);
	add_counter(tally, "lost_sideband_records", trace->data->lost_records);
	add_counter(tally, "branches", tally->branches);
	add_counter(tally, "gaps", gaps);
	for (int i = 0; i < FL_PT_CAUSE_COUNT; i++)
		add_counter(tally, causes[i].counter, tally->gaps[i]);
	trace->recording->counters = tally->counters.items;
	trace->recording->counter_count = tally->counters.count;
	if (gaps)
		warn_of_gaps(tally, gaps);
}

void fl_pt_tally_deinit(struct fl_pt_tally *tally)
{
	fl_map_deinit(&tally->missing);
	fl_vec_deinit(&tally->counters);
}
