// SPDX-License-Identifier: GPL-2.0
#include "analysis/pages/page_set.h"

#define PAGE_BYTES 4096ULL
/* Larger than any file, and far enough from 2^64 that rounding up cannot wrap. */
#define MAX_FILE_BYTES (1ULL << 62)
/* One request for two ranges and a gap of this size costs a disk less than two requests. */
#define MAX_GAP_BYTES (128ULL << 10)

static struct fl_page_set *set_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_page_set, sink);
}

/* NULL for a file without a name. */
static struct fl_file_pages *pages_of(struct fl_page_set *set, const struct fl_file *file, u64 ns)
{
	struct fl_file_pages *pages;
	u64 version;

	if (!file || !file->path)
		return NULL;
	version = fl_hash_pair(file->size, fl_hash_pair(file->mtime_sec, file->namesake));
	pages = fl_map_get(&set->by_version, (uintptr_t)file->path, version);
	if (!pages) {
		pages = fl_calloc(1, sizeof(*pages));
		pages->file = file;
		pages->first_ns = ns;
		fl_map_put(&set->by_version, (uintptr_t)file->path, version, pages);
		*fl_vec_push(&set->files) = pages;
	}
	pages->first_ns = FL_MIN(pages->first_ns, ns);
	return pages;
}

static u64 round_up_to_page(u64 offset)
{
	return (offset + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

/* The pages that hold those bytes of @file. What lies past its end is left out. */
static struct fl_extent whole_pages(const struct fl_file *file, u64 offset, u64 length, u64 ns)
{
	u64 size = FL_MIN(file->size, MAX_FILE_BYTES);
	u64 end = FL_MIN(fl_add_saturating(offset, length), size);

	if (offset >= round_up_to_page(size) || !length)
		return (struct fl_extent){};
	return (struct fl_extent){ offset & ~(PAGE_BYTES - 1), round_up_to_page(end), ns };
}

static void end_dump(struct fl_file_pages *pages)
{
	if (!pages->dump)
		return;
	if (pages->dumps++)
		fl_extents_intersect(&pages->common, &pages->touched_in_dump);
	else
		fl_extents_unite(&pages->common, &pages->touched_in_dump);
	fl_extents_unite(&pages->touched, &pages->touched_in_dump);
	fl_extents_deinit(&pages->touched_in_dump);
}

static void touch(struct fl_file_pages *pages, const struct fl_operation *op, u64 offset,
		  u64 length)
{
	if (pages->dump != op->origin.recording) {
		end_dump(pages);
		pages->dump = op->origin.recording;
	}
	fl_extents_add(&pages->touched_in_dump,
		       whole_pages(pages->file, offset, length, op->event->time.start_ns));
}

/*
 * The job may have used the neighbours that a read fault mapped, with no fault of their own. Where
 * the faulting page was not cached, we take it that only the neighbours read with it were.
 */
static void add_fault_around(struct fl_file_pages *pages, const struct fl_op_event *event)
{
	const struct fl_fault_detail *fault = &event->fault;
	u64 window = FL_MAX(FL_FAULT_AROUND_BYTES, 1ULL << FL_MIN(fault->page_shift, 62));
	u64 before = fault->address % window;
	u64 start = fault->offset - FL_MIN(before, fault->offset);

	fl_extents_add(fault->kind == FL_KIND_FILE_IO ? &pages->mapped_if_read : &pages->prefetch,
		       whole_pages(pages->file, start, fault->offset - start + window - before,
				   event->time.start_ns));
}

static void take_fault(struct fl_page_set *set, const struct fl_operation *op)
{
	const struct fl_fault_detail *fault = &op->event->fault;
	struct fl_file_pages *pages;

	if (fault->kind == FL_KIND_INVALID || fault->offset == FL_UNKNOWN)
		return;
	pages = pages_of(set, fault->file, op->event->time.start_ns);
	if (!pages)
		return;
	touch(pages, op, fault->offset, 1);
	if (fault->access != FL_ACCESS_WRITE)
		add_fault_around(pages, op->event);
}

static void take_read(struct fl_page_set *set, const struct fl_operation *op)
{
	const struct fl_read_detail *read = &op->event->read;
	struct fl_file_pages *pages;

	if (read->offset == FL_UNKNOWN)
		return;
	pages = pages_of(set, read->file, op->event->time.start_ns);
	if (pages)
		touch(pages, op, read->offset, read->length);
}

static void take_slow_path(struct fl_page_set *set, const struct fl_operation *op)
{
	const struct fl_read_detail *read = &op->event->read;
	const char *path = read->file && read->file->path ? read->file->path : read->path;

	if (!path || *path != '/')
		return;
	path = fl_intern(op->origin.recording->context, path);
	if (fl_map_get(&set->known_paths, (uintptr_t)path, 0))
		return;
	fl_map_put(&set->known_paths, (uintptr_t)path, 0, (void *)path);
	*fl_vec_push(&set->slow_paths) = path;
}

static void take_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	if (op->event->type == FL_OP_FAULT)
		take_fault(set_of(sink), op);
	else if (op->event->type == FL_OP_READ)
		take_read(set_of(sink), op);
	else
		take_slow_path(set_of(sink), op);
}

static void take_fill(struct fl_sink *sink, const struct fl_fill *fill)
{
	const struct fl_fill_event *event = fill->event;
	struct fl_file_pages *pages = pages_of(set_of(sink), event->file, fill->time_ns);

	if (!pages)
		return;
	fl_extents_add(&pages->read,
		       whole_pages(pages->file, event->offset, event->length, fill->time_ns));
	/* An exec reads the program's header by itself, which is neither a fault nor a read(). */
	if (!event->in_fault && !event->offset)
		fl_extents_add(&pages->prefetch, whole_pages(pages->file, 0, 1, fill->time_ns));
}

void fl_page_set_init(struct fl_page_set *set, struct fl_reader *const *readers, size_t count)
{
	*set = (struct fl_page_set){
		.sink = { .operation = take_operation,
			  .fill = take_fill,
			  .ops = BIT(FL_OP_FAULT) | FL_READ_OPS },
		.dumps = count,
		.knows_reads = true,
	};
	for (size_t i = 0; i < count; i++)
		set->knows_reads &= !!(readers[i]->recording.content & FL_HAS_OPERATIONS);
}

/* Only gaps that the job read anyway, so that a prefetch never reads more than a cold start. */
static void fill_small_gaps(struct fl_file_pages *pages)
{
	struct fl_extents gaps = {};

	fl_extents_sort(&pages->prefetch);
	for (size_t i = 1; i < pages->prefetch.list.count; i++) {
		const struct fl_extent *next = &pages->prefetch.list.items[i];
		struct fl_extent gap = { next[-1].end, next->start, next->first_ns };
		u64 bytes = gap.end - gap.start;

		if (bytes <= MAX_GAP_BYTES &&
		    fl_extents_bytes_within(&pages->read, gap.start, gap.end) == bytes)
			fl_extents_add(&gaps, gap);
	}
	fl_extents_unite(&pages->prefetch, &gaps);
	fl_extents_deinit(&gaps);
}

static void finish_file(struct fl_file_pages *pages, u32 dumps)
{
	struct fl_page_totals *totals = &pages->totals;

	end_dump(pages);
	fl_extents_intersect(&pages->mapped_if_read, &pages->read);
	fl_extents_unite(&pages->prefetch, &pages->mapped_if_read);
	fl_extents_unite(&pages->prefetch, &pages->touched);

	totals->touched_bytes = fl_extents_bytes(&pages->touched);
	totals->read_bytes = fl_extents_bytes(&pages->read);
	totals->unseen_bytes = totals->read_bytes -
			       fl_extents_bytes_shared(&pages->read, &pages->touched);
	totals->unused_bytes = totals->read_bytes -
			       fl_extents_bytes_shared(&pages->read, &pages->prefetch);
	totals->common_bytes = pages->dumps == dumps ? fl_extents_bytes(&pages->common) : 0;

	/* A file without a link cannot be opened again. */
	if (pages->file->deleted)
		fl_extents_deinit(&pages->prefetch);
	fill_small_gaps(pages);
	totals->prefetch_bytes = fl_extents_bytes(&pages->prefetch);
}

static void add_totals(struct fl_page_totals *to, const struct fl_page_totals *from)
{
	to->touched_bytes = fl_add_saturating(to->touched_bytes, from->touched_bytes);
	to->read_bytes = fl_add_saturating(to->read_bytes, from->read_bytes);
	to->unseen_bytes = fl_add_saturating(to->unseen_bytes, from->unseen_bytes);
	to->unused_bytes = fl_add_saturating(to->unused_bytes, from->unused_bytes);
	to->common_bytes = fl_add_saturating(to->common_bytes, from->common_bytes);
	to->prefetch_bytes = fl_add_saturating(to->prefetch_bytes, from->prefetch_bytes);
}

static void add_ranges(struct fl_page_set *set, struct fl_file_pages *pages)
{
	fl_vec_for_each(extent, &pages->prefetch.list) {
		*fl_vec_push(&set->ranges) = (struct fl_page_range){
			.pages = pages,
			.extent = *extent,
			.touched_bytes = fl_extents_bytes_within(&pages->touched, extent->start,
								 extent->end),
			.read_bytes = fl_extents_bytes_within(&pages->read, extent->start,
							      extent->end),
		};
	}
}

static int compare_files(const void *left, const void *right)
{
	const struct fl_file_pages *const *a = left, *const *b = right;

	return FL_COMPARE((*a)->first_ns, (*b)->first_ns) ?:
		       strcmp((*a)->file->path, (*b)->file->path);
}

static int compare_sizes(const void *left, const void *right)
{
	const struct fl_file_pages *const *a = left, *const *b = right;

	if ((*a)->totals.read_bytes != (*b)->totals.read_bytes)
		return FL_COMPARE((*b)->totals.read_bytes, (*a)->totals.read_bytes);
	return FL_COMPARE((*b)->totals.touched_bytes, (*a)->totals.touched_bytes) ?:
		       compare_files(a, b);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct fl_page_range *a = left, *b = right;

	if (a->extent.first_ns != b->extent.first_ns)
		return FL_COMPARE(a->extent.first_ns, b->extent.first_ns);
	return compare_files(&a->pages, &b->pages) ?: FL_COMPARE(a->extent.start, b->extent.start);
}

void fl_page_set_finish(struct fl_page_set *set)
{
	fl_vec_for_each(pages, &set->files) {
		finish_file(*pages, set->dumps);
		add_totals(&set->totals, &(*pages)->totals);
		add_ranges(set, *pages);
		*fl_vec_push(&set->largest) = *pages;
	}
	fl_vec_sort(&set->files, compare_files);
	fl_vec_sort(&set->largest, compare_sizes);
	fl_vec_sort(&set->ranges, compare_ranges);
}

void fl_page_set_deinit(struct fl_page_set *set)
{
	fl_vec_for_each(item, &set->files) {
		struct fl_file_pages *pages = *item;

		fl_extents_deinit(&pages->touched);
		fl_extents_deinit(&pages->read);
		fl_extents_deinit(&pages->prefetch);
		fl_extents_deinit(&pages->touched_in_dump);
		fl_extents_deinit(&pages->common);
		fl_extents_deinit(&pages->mapped_if_read);
		free(pages);
	}
	fl_vec_deinit(&set->files);
	fl_vec_deinit(&set->largest);
	fl_vec_deinit(&set->ranges);
	fl_vec_deinit(&set->slow_paths);
	fl_map_deinit(&set->by_version);
	fl_map_deinit(&set->known_paths);
}
