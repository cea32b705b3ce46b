// SPDX-License-Identifier: GPL-2.0
#include "perfdata/records.h"

#include <zstd.h>

#include "base/buf.h"

#define INFLATE_STEP (256U << 10)
/* perf never compresses trace, which is all that can make a record this large. */
#define MAX_INFLATED_RECORD (64U << 20)
#define RELEASE_STEP (8U << 20)

struct walk {
	const struct fl_source *source;
	struct fl_perf_visitor *visitor;
	ZSTD_DStream *zstd;
	bool zstd_failed;
	struct fl_buf inflated; /* the start of a record whose rest is still compressed */
};

enum framing { RECORD_WHOLE, RECORD_CUT, RECORD_CUT_IN_TRACE, RECORD_BAD };

static void damage(struct walk *walk, u64 offset, const char *what)
{
	struct fl_error err;

	fl_fail(&err, FL_E_CORRUPT, "%s: offset 0x%llx: %s", walk->source->name, offset, what);
	walk->visitor->damage(walk->visitor, &err);
}

/* Cut short where the file ends. Returns whether the section is whole. */
static bool open_section(const struct walk *walk, struct fl_perf_section section,
			 struct fl_cursor *cur)
{
	const struct fl_source *source = walk->source;
	u64 offset = FL_MIN(section.offset, source->size);
	u64 size = FL_MIN(section.size, source->size - offset);

	*cur = fl_cursor_over(source->data + offset, size, source->name, offset);
	return size == section.size;
}

/* The bytes that follow a record without being counted in its header. */
static u64 trailing_size(const struct fl_perf_record *record)
{
	struct fl_cursor body = record->body;
	u64 wide;
	u32 narrow;

	if (record->type == FL_PERF_AUXTRACE && fl_cursor_read(&body, &wide))
		return wide;
	if (record->type == FL_PERF_TRACING_DATA && fl_cursor_read(&body, &narrow))
		return (narrow + 7ULL) & ~7ULL;
	return 0;
}

/* Moves @cur only past a whole record. */
static enum framing frame(struct fl_cursor *cur, struct fl_perf_record *record)
{
	struct fl_cursor rest = *cur;
	struct perf_event_header header;

	if (!fl_cursor_read(&rest, &header))
		return RECORD_CUT;
	/* Types are small numbers, so a large one means that we are not at a record. */
	if (header.size < sizeof(header) || !header.type || header.type > UINT8_MAX)
		return RECORD_BAD;
	record->type = header.type;
	record->misc = header.misc;
	if (!fl_cursor_split(&rest, header.size - sizeof(header), &record->body))
		return RECORD_CUT;
	if (!fl_cursor_split(&rest, trailing_size(record), &record->trace)) {
		fl_cursor_split(&rest, fl_cursor_left(&rest), &record->trace);
		return RECORD_CUT_IN_TRACE;
	}
	*cur = rest;
	return RECORD_WHOLE;
}

/* Attrs grow with the kernel: read what we know, and leave the rest zero. */
static bool read_attr(struct fl_cursor *cur, struct perf_event_attr *attr)
{
	struct fl_cursor peek = *cur;
	const void *bytes;
	u32 size;

	if (!fl_cursor_take(&peek, sizeof(attr->type)) || !fl_cursor_read(&peek, &size))
		return false;
	size = size ?: PERF_ATTR_SIZE_VER0;
	bytes = fl_cursor_take(cur, size);
	if (!bytes || size < PERF_ATTR_SIZE_VER0)
		return false;
	memset(attr, 0, sizeof(*attr));
	memcpy(attr, bytes, FL_MIN(size, sizeof(*attr)));
	return true;
}

static bool visit(struct walk *walk, struct fl_perf_record *record)
{
	struct fl_perf_visitor *visitor = walk->visitor;
	struct perf_event_attr attr;
	u64 feature;

	switch (record->type) {
	case FL_PERF_ATTR:
		if (!read_attr(&record->body, &attr))
			return false;
		visitor->attr(visitor, &attr, record->body);
		return true;
	case FL_PERF_FEATURE:
		return fl_cursor_read(&record->body, &feature) &&
		       visitor->feature(visitor, feature, record->body);
	default:
		return visitor->record(visitor, record);
	}
}

/* Visit the whole records among the inflated bytes. @offset is that of their compressed form. */
static bool visit_inflated(struct walk *walk, u64 offset)
{
	struct fl_buf *buf = &walk->inflated;
	struct fl_cursor cur = fl_cursor_over(buf->data, buf->size, walk->source->name, offset);
	struct fl_perf_record record = { .transient = true };
	enum framing framing;

	while ((framing = frame(&cur, &record)) == RECORD_WHOLE) {
		if (!visit(walk, &record))
			damage(walk, offset, "a compressed record is malformed");
	}
	buf->size = fl_cursor_left(&cur);
	memmove(buf->data, cur.next, buf->size);
	return framing != RECORD_BAD && buf->size <= MAX_INFLATED_RECORD;
}

/* All compressed records are pieces of one stream, and records may straddle them. */
static bool inflate(struct walk *walk, struct fl_perf_record *record, u64 offset)
{
	u64 size = fl_cursor_left(&record->body);
	ZSTD_outBuffer out;
	ZSTD_inBuffer in;

	if (record->type == FL_PERF_COMPRESSED2 && !fl_cursor_read(&record->body, &size))
		return false;
	in = (ZSTD_inBuffer){ .src = fl_cursor_take(&record->body, size), .size = size };
	walk->zstd = walk->zstd ?: ZSTD_createDStream();
	if (!in.src || !walk->zstd)
		return false;
	do {
		out = (ZSTD_outBuffer){ .dst = fl_buf_reserve(&walk->inflated, INFLATE_STEP),
					.size = INFLATE_STEP };
		if (ZSTD_isError(ZSTD_decompressStream(walk->zstd, &out, &in)))
			return false;
		walk->inflated.size += out.pos;
		if (!visit_inflated(walk, offset))
			return false;
	} while (in.pos < in.size || out.pos == out.size);
	return true;
}

static void visit_outer(struct walk *walk, struct fl_perf_record *record, u64 offset)
{
	if (record->type != FL_PERF_COMPRESSED && record->type != FL_PERF_COMPRESSED2) {
		if (!visit(walk, record))
			damage(walk, offset, "a record is malformed");
	} else if (!walk->zstd_failed && !inflate(walk, record, offset)) {
		walk->zstd_failed = true;
		damage(walk, offset, "compressed records are corrupt from here on");
	}
}

/* Records have no sync mark. A trace record's header is distinctive enough to serve as one. */
static bool skip_to_trace_record(struct fl_cursor *cur)
{
	const struct perf_event_header mark = {
		.type = FL_PERF_AUXTRACE,
		.size = sizeof(mark) + sizeof(struct fl_perf_auxtrace),
	};
	const u8 *found;

	fl_cursor_take(cur, 1);
	found = memmem(cur->next, fl_cursor_left(cur), &mark, sizeof(mark));
	return found && fl_cursor_take(cur, found - cur->next);
}

/* Returns false if it reported that the data is cut. */
static bool walk_records(struct walk *walk, struct fl_cursor cur)
{
	u64 released = 0;

	while (fl_cursor_left(&cur)) {
		u64 offset = fl_cursor_offset(&cur);
		struct fl_perf_record record = {};
		enum framing framing = frame(&cur, &record);

		if (framing == RECORD_BAD) {
			if (!skip_to_trace_record(&cur)) {
				damage(walk, offset,
				       "a record's header is corrupt; the rest is lost");
				return true;
			}
			damage(walk, offset,
			       "a record's header is corrupt; skipping to more trace");
			continue;
		}
		if (framing != RECORD_CUT)
			visit_outer(walk, &record, offset);
		if (framing != RECORD_WHOLE) {
			damage(walk, offset, "the file is cut off inside this record");
			return false;
		}
		if (offset - released > RELEASE_STEP) {
			fl_source_release(walk->source, released, offset - released);
			released = offset;
		}
	}
	if (walk->inflated.size && !walk->zstd_failed)
		damage(walk, fl_cursor_offset(&cur), "the last compressed record is cut off");
	return true;
}

static bool walk_attrs(struct walk *walk, const struct fl_perf_file_header *header)
{
	struct fl_cursor table, entry, ids;
	struct fl_perf_section id_section;
	struct perf_event_attr attr;

	if (!open_section(walk, header->attrs, &table))
		return false;
	while (fl_cursor_left(&table)) {
		if (!fl_cursor_split(&table, header->attr_size, &entry) ||
		    !read_attr(&entry, &attr) || !fl_cursor_read(&entry, &id_section) ||
		    !open_section(walk, id_section, &ids))
			return false;
		walk->visitor->attr(walk->visitor, &attr, ids);
	}
	return true;
}

static void walk_features(struct walk *walk, const struct fl_perf_file_header *header)
{
	struct fl_perf_section section = { header->data.offset + header->data.size, UINT64_MAX };
	struct fl_cursor table, body;

	open_section(walk, section, &table);
	for (unsigned int bit = 0; bit < 8 * sizeof(header->features); bit++) {
		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;
		if (!fl_cursor_read(&table, &section) || !open_section(walk, section, &body)) {
			damage(walk, fl_cursor_offset(&table),
			       "the sections after the data (host, build ids) are cut off");
			return;
		}
		if (!walk->visitor->feature(walk->visitor, bit, body))
			damage(walk, section.offset, "a feature section is malformed");
	}
}

static void walk_sections(struct walk *walk, const struct fl_perf_file_header *header)
{
	struct fl_perf_section section = header->data;
	struct fl_cursor data;
	bool whole;

	/* perf fills in the size last, so that is what a perf which was killed leaves. */
	if (!section.size) {
		damage(walk, offsetof(struct fl_perf_file_header, data.size),
		       "the data has no size: perf did not finish; reading what it wrote");
		section.size = UINT64_MAX;
	}
	whole = open_section(walk, section, &data);
	if (walk_records(walk, data) && !whole && header->data.size)
		damage(walk, walk->source->size, "the file is cut off here");
	if (whole)
		walk_features(walk, header);
}

static void end_walk(struct walk *walk)
{
	ZSTD_freeDStream(walk->zstd);
	fl_buf_deinit(&walk->inflated);
}

enum fl_status fl_perf_walk(const struct fl_source *source, struct fl_perf_visitor *visitor,
			    struct fl_error *err)
{
	struct fl_cursor cur = fl_cursor_over(source->data, source->size, source->name, 0);
	struct walk walk = { .source = source, .visitor = visitor };
	struct fl_perf_file_header header = {};
	bool piped;

	if (!fl_cursor_copy(&cur, &header, FL_PERF_PIPED_HEADER_SIZE))
		return fl_cursor_fail(&cur, err, FL_E_CORRUPT, "the perf.data header is cut off");
	piped = header.size == FL_PERF_PIPED_HEADER_SIZE;
	if (piped) {
		walk_records(&walk, cur);
	} else {
		if (header.size < sizeof(header) ||
		    !fl_cursor_copy(&cur, &header.attr_size,
				    sizeof(header) - FL_PERF_PIPED_HEADER_SIZE))
			return fl_cursor_fail(&cur, err, FL_E_CORRUPT,
					      "the perf.data header is cut off or corrupt");
		if (!walk_attrs(&walk, &header))
			return fl_fail(
				err, FL_E_CORRUPT,
				"%s: offset 0x%llx: the list of events is cut off or corrupt",
				source->name, header.attrs.offset);
		walk_sections(&walk, &header);
	}
	end_walk(&walk);
	return FL_OK;
}

void fl_perf_walk_bare(const struct fl_source *source, struct fl_perf_visitor *visitor)
{
	struct walk walk = { .source = source, .visitor = visitor };

	walk_records(&walk, fl_cursor_over(source->data, source->size, source->name, 0));
	end_walk(&walk);
}
