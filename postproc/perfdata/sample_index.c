// SPDX-License-Identifier: GPL-2.0
#include "perfdata/sample_index.h"

#include <errno.h>

#include "base/temporary.h"

#define RELEASE_STEP (16U << 20)

void fl_perf_index_begin_part(struct fl_perf_sample_index *index, const struct fl_source *source)
{
	index->inflated.context = source->context;
	if (!index->parts.count)
		*fl_vec_push(&index->parts) = &index->inflated;
	*fl_vec_push(&index->parts) = source;
}

static void keep_inflated(struct fl_perf_sample_index *index, const struct fl_perf_record *record)
{
	const u8 *bytes = record->body.start - sizeof(struct perf_event_header);
	size_t size = record->body.end - bytes;

	if (index->error)
		return;
	if (!index->inflating) {
		int fd = fl_temporary_nameless();

		index->inflating = fd < 0 ? NULL : fdopen(fd, "w");
	}
	if (!index->inflating || fwrite(bytes, size, 1, index->inflating) != 1)
		index->error = errno;
	index->inflated.size += size;
}

void fl_perf_index_add(struct fl_perf_sample_index *index, const struct fl_perf_record *record,
		       u64 time)
{
	struct fl_perf_sample_place *place = fl_vec_push(&index->places);

	place->time = time;
	if (record->transient) {
		place->offset = index->inflated.size;
		keep_inflated(index, record);
	} else {
		place->offset = record->body.origin - sizeof(struct perf_event_header);
		place->part = index->parts.count - 1;
	}
}

static bool map_inflated(struct fl_perf_sample_index *index)
{
	return !fflush(index->inflating) &&
	       fl_source_map(&index->inflated, fileno(index->inflating));
}

static int by_time(const void *left, const void *right)
{
	const struct fl_perf_sample_place *a = left, *b = right;

	return FL_COMPARE(a->time, b->time)	    ?:
		       FL_COMPARE(a->part, b->part) ?:
						      FL_COMPARE(a->offset, b->offset);
}

enum fl_status fl_perf_index_finish(struct fl_perf_sample_index *index, const char *name,
				    struct fl_error *err)
{
	errno = index->error;
	if (index->error || (index->inflating && !map_inflated(index)))
		return fl_fail_errno(err, "%s: cannot unpack its samples into %s (set TMPDIR)",
				     name, fl_temporary_directory());
	fl_vec_sort(&index->places, by_time);
	return FL_OK;
}

void fl_perf_index_deinit(struct fl_perf_sample_index *index)
{
	if (index->inflating)
		fclose(index->inflating);
	fl_source_close(&index->inflated);
	fl_vec_deinit(&index->places);
	fl_vec_deinit(&index->parts);
}

struct fl_perf_record fl_perf_index_record(struct fl_perf_sample_index *index, size_t number)
{
	const struct fl_perf_sample_place *place = &index->places.items[number];
	const struct fl_source *source = index->parts.items[place->part];
	struct fl_cursor cur = fl_cursor_over(source->data, source->size, source->name, 0);
	struct fl_perf_record record = { .type = PERF_RECORD_SAMPLE };
	struct perf_event_header header = {};

	if (index->resident > RELEASE_STEP) {
		fl_vec_for_each(part, &index->parts)
			fl_source_release(*part, 0, (*part)->size);
		index->resident = 0;
	}
	if (fl_cursor_take(&cur, place->offset) && fl_cursor_read(&cur, &header))
		fl_cursor_split(&cur, header.size - sizeof(header), &record.body);
	record.misc = header.misc;
	index->resident += header.size;
	return record;
}
