// SPDX-License-Identifier: GPL-2.0
#include "input/dump_trace.h"

#include "base/context.h"
#include "base/text.h"
#include "input/dump_reader.h"
#include "input/merge.h"
#include "input/pt_reader.h"

/* In place of a damaged chunk. It is neither a PT packet nor a record's type, so it is noticed. */
#define FILLER 0x05
#define MAX_FILLED (4 * FL_MAX_CHUNK_SIZE)

struct dump_trace {
	struct fl_reader reader;
	const struct fl_dump *dump;
	const struct fl_read_options *options;
	struct fl_source perf_data;
	struct fl_reader *inner; /* NULL until it is needed, or if there is none to be had */
	bool opened;
	bool reading;
};

struct unpacking {
	const struct fl_dump *dump;
	size_t next;
	u64 size;
	struct fl_buf scratch;
};

/* The dump's reader has counted the damage. Keeping the offsets right saves what comes after. */
static size_t next_piece(void *context, const void **bytes)
{
	struct unpacking *unpacking = context;
	const struct fl_source *source = unpacking->dump->source;
	const fl_chunk_list *chunks = &unpacking->dump->streams[FL_STREAM_PERF_DATA];
	size_t size = 0;

	while (!size && unpacking->next < chunks->count) {
		const struct fl_chunk_ref *chunk = &chunks->items[unpacking->next];
		u64 missing = chunk->header.first - unpacking->size;
		struct fl_cursor piece;
		struct fl_error ignored;

		if (missing > MAX_FILLED)
			break;
		if (missing) {
			unpacking->scratch.size = 0;
			size = missing;
			*bytes = memset(fl_buf_reserve(&unpacking->scratch, size), FILLER, size);
		} else if (!fl_chunk_load(source, &chunks->items[unpacking->next++],
					  &unpacking->scratch, &piece, &ignored)) {
			size = fl_cursor_left(&piece);
			*bytes = piece.next;
		}
		if (chunk > chunks->items)
			fl_source_release(source, chunk[-1].offset, chunk[-1].header.size);
	}
	unpacking->size += size;
	fl_progress(source->context, "%s: unpacked %s of PT", source->name,
		    fl_format_size(unpacking->size).text);
	return size;
}

static struct fl_source stream_of(const struct fl_dump *dump, enum fl_stream stream,
				  struct fl_buf *bytes)
{
	fl_dump_read_stream(dump, stream, bytes);
	return (struct fl_source){ dump->source->context, dump->source->name, bytes->data,
				   bytes->size };
}

static enum fl_status read_perf_data(struct dump_trace *self, const struct fl_perf_saved *saved,
				     struct fl_error *err)
{
	struct fl_perf_data *data = fl_perf_data_create(&self->perf_data);
	enum fl_status status = fl_perf_data_load(data, err);

	if (!status && !fl_perf_has_pt(data))
		status = fl_fail(err, FL_E_CORRUPT,
				 "%s: no Intel PT trace is left in what is whole",
				 self->perf_data.name);
	if (status) {
		fl_perf_data_destroy(data);
		return status;
	}
	return fl_pt_reader_create(data, saved, self->options, &self->inner, err);
}

/* A trace that cannot be read is damage, and costs the rest of the dump nothing. */
static enum fl_status open_inner(struct dump_trace *self, struct fl_error *err)
{
	const struct fl_dump *dump = self->dump;
	struct unpacking unpacking = { .dump = dump };
	char *name = fl_asprintf("%s (PT)", dump->source->name);
	struct fl_buf bytes[3] = {};
	const struct fl_perf_saved saved = {
		.kcore = stream_of(dump, FL_STREAM_KERNEL_TEXT, &bytes[0]),
		.kallsyms = stream_of(dump, FL_STREAM_ALL_KERNEL_SYMBOLS, &bytes[1]),
		.vdso = stream_of(dump, FL_STREAM_VDSO, &bytes[2]),
	};
	enum fl_status status = fl_source_collect(dump->source->context, &self->perf_data, name,
						  next_piece, &unpacking, err);

	if (!status)
		status = read_perf_data(self, &saved, err);
	if (status == FL_E_CORRUPT || status == FL_E_UNSUPPORTED) {
		fl_note_damage(&self->reader.recording, err);
		status = FL_OK;
	}
	for (size_t i = 0; i < ARRAY_SIZE(bytes); i++)
		fl_buf_deinit(&bytes[i]);
	fl_buf_deinit(&unpacking.scratch);
	free(name);
	self->opened = true;
	return status;
}

static enum fl_status start(struct fl_reader *reader, const struct fl_demand *demand,
			    struct fl_error *err)
{
	struct dump_trace *self = container_of(reader, struct dump_trace, reader);
	enum fl_status status;

	self->reading = false;
	reader->recording.counter_count = 0;
	if (!(demand->types & (BIT(FL_EVENT_BRANCH) | BIT(FL_EVENT_GAP))))
		return FL_OK;
	status = self->opened ? FL_OK : open_inner(self, err);
	if (status || !self->inner)
		return status;
	self->reading = true;
	self->inner->recording.tsc = reader->recording.tsc;
	return self->inner->ops->start(self->inner, demand, err);
}

static enum fl_status next(struct fl_reader *reader, const struct fl_event **event,
			   struct fl_error *err)
{
	struct dump_trace *self = container_of(reader, struct dump_trace, reader);
	enum fl_status status;

	if (!self->reading)
		return FL_END;
	status = self->inner->ops->next(self->inner, event, err);
	if (status)
		reader->recording = self->inner->recording;
	return status;
}

static void destroy(struct fl_reader *reader)
{
	struct dump_trace *self = container_of(reader, struct dump_trace, reader);

	if (self->inner)
		self->inner->ops->destroy(self->inner);
	fl_source_close(&self->perf_data);
	free(self);
}

static const struct fl_reader_ops ops = { start, next, destroy };

struct fl_reader *fl_with_dump_trace(struct fl_reader *reader,
				     const struct fl_read_options *options)
{
	const struct fl_dump *dump = fl_reader_dump(reader);
	struct dump_trace *self;

	if (!dump || !dump->streams[FL_STREAM_PERF_DATA].count || !reader->recording.tsc.mult)
		return reader;
#ifdef FL_NO_LIBIPT
	fl_warn(reader->recording.context,
		"%s: its Intel PT trace is left out, as this faultline was built without libipt",
		reader->recording.name);
	return reader;
#endif
	self = fl_calloc(1, sizeof(*self));
	self->reader.ops = &ops;
	self->reader.uses = FL_PT_USES;
	self->reader.recording.context = reader->recording.context;
	self->reader.recording.name = reader->recording.name;
	self->reader.recording.content = FL_HAS_BRANCHES | FL_HAS_TIME;
	self->dump = dump;
	self->options = options;
	return fl_merge(reader, &self->reader);
}
