// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/spill.h"

#include <errno.h>
#include <unistd.h>

#include "base/temporary.h"

/* How much is sorted at once, and how much of the result stays in memory. */
#define MAX_UNSORTED_BYTES (8UL << 20)
#define MAX_TAIL_BYTES (4UL << 20)
/* A lane's runs share this much for reading ahead, but each gets the minimum. */
#define READ_AHEAD_BYTES (2UL << 20)
#define MIN_READ_BYTES 4096
/* Four varints: the key, and the payload's size. */
#define MAX_HEADER_BYTES 40

struct fl_spill_entry {
	struct fl_lane *lane;
	struct fl_spill_key key;
	u32 offset; /* in the spill's payloads */
	u32 size;
};

struct fl_spill_run {
	u64 offset;
	u64 size;
	struct fl_spill_run *previous; /* of its lane */
};

struct fl_run_reader {
	struct fl_spill_run unread;
	struct fl_buf buffer;
	size_t position; /* in @buffer, of the record after the current one */
	struct fl_spill_key key;
	size_t payload_size; /* the payload ends at @position */
};

static inline int compare_keys(const struct fl_spill_key *a, const struct fl_spill_key *b)
{
	if (a->from != b->from)
		return FL_COMPARE(a->from, b->from);
	return FL_COMPARE(b->to, a->to) ?: FL_COMPARE(a->rank, b->rank);
}

static int compare_entries(const void *left, const void *right)
{
	const struct fl_spill_entry *a = left, *b = right;

	if (a->lane != b->lane)
		return FL_COMPARE((uintptr_t)a->lane, (uintptr_t)b->lane);
	return compare_keys(&a->key, &b->key) ?: FL_COMPARE(a->offset, b->offset);
}

static void fail(struct fl_spill *spill)
{
	spill->status = fl_fail(&spill->err, FL_E_SYSTEM,
				"cannot sort through a temporary file in %s: %s; set TMPDIR to "
				"another place, or ask for less with --from and --until",
				fl_temporary_directory(), strerror(errno));
}

static void write_tail(struct fl_spill *spill)
{
	if (!spill->file_size && (spill->fd = fl_temporary_nameless()) < 0) {
		fail(spill);
		return;
	}
	spill->file_size += spill->tail.size;
	for (size_t done = 0; done < spill->tail.size && !spill->status;) {
		ssize_t written = write(spill->fd, spill->tail.data + done,
					spill->tail.size - done);

		if (written < 0)
			fail(spill);
		else
			done += written;
	}
	spill->tail.size = 0;
}

static u64 sorted_size(const struct fl_spill *spill)
{
	return spill->file_size + spill->tail.size;
}

/* Turn what has been added into one run for each lane. */
static void sort_into_runs(struct fl_spill *spill)
{
	struct fl_spill_run *run = NULL;
	struct fl_buf *out = &spill->tail;
	u64 previous_from = 0;

	fl_vec_sort(&spill->unsorted, compare_entries);
	fl_vec_for_each(entry, &spill->unsorted) {
		if (spill->status)
			break;
		if (!run || entry->lane != entry[-1].lane) {
			run = fl_arena_alloc(&spill->runs, sizeof(*run));
			run->previous = entry->lane->latest_run;
			entry->lane->latest_run = run;
			entry->lane->run_count++;
			run->offset = sorted_size(spill);
			entry->lane->waiting = false;
			previous_from = 0;
		}
		fl_buf_add_varint(out, entry->key.from - previous_from);
		fl_buf_add_varint(out, entry->key.to - entry->key.from);
		fl_buf_add_varint(out, entry->key.rank);
		fl_buf_add_varint(out, entry->size);
		fl_buf_add(out, spill->payloads.data + entry->offset, entry->size);
		previous_from = entry->key.from;
		run->size = sorted_size(spill) - run->offset;
		if (out->size >= MAX_TAIL_BYTES)
			write_tail(spill);
	}
	spill->unsorted.count = 0;
	spill->payloads.size = 0;
}

void fl_spill_add(struct fl_spill *spill, struct fl_lane *lane, const struct fl_spill_key *key,
		  const void *payload, size_t size)
{
	*fl_vec_push(&spill->unsorted) = (struct fl_spill_entry){ lane, *key, spill->payloads.size,
								  size };
	fl_buf_add(&spill->payloads, payload, size);
	/* Offsets settle ties, so even an empty payload must have one of its own. */
	fl_buf_add_byte(&spill->payloads, 0);
	lane->count++;
	lane->waiting = true;
	if (spill->unsorted.count * sizeof(struct fl_spill_entry) + spill->payloads.size >=
	    MAX_UNSORTED_BYTES)
		sort_into_runs(spill);
}

enum fl_status fl_spill_check(const struct fl_spill *spill, struct fl_error *err)
{
	if (spill->status)
		*err = spill->err;
	return spill->status;
}

void fl_spill_deinit(struct fl_spill *spill)
{
	if (spill->file_size)
		close(spill->fd);
	fl_vec_deinit(&spill->unsorted);
	fl_buf_deinit(&spill->payloads);
	fl_buf_deinit(&spill->tail);
	fl_arena_deinit(&spill->runs);
}

static void read_sorted(struct fl_spill *spill, u8 *to, u64 offset, size_t size)
{
	size_t in_file = offset < spill->file_size ? FL_MIN(size, spill->file_size - offset) : 0;

	errno = EIO; /* for a read that comes up short */
	if (in_file && pread(spill->fd, to, in_file, (off_t)offset) != (ssize_t)in_file)
		fail(spill);
	if (size > in_file)
		memcpy(to + in_file, spill->tail.data + (offset + in_file - spill->file_size),
		       size - in_file);
}

/* Have @wanted bytes after the run's position in its buffer, or all that it has left. */
static void fill(struct fl_lane_reader *reader, struct fl_run_reader *run, size_t wanted)
{
	size_t held = run->buffer.size - run->position;
	size_t size;

	if (likely(held >= wanted) || !run->unread.size)
		return;
	size = FL_MAX(READ_AHEAD_BYTES / reader->runs.count, MIN_READ_BYTES);
	size = FL_MIN(FL_MAX(size, wanted), run->unread.size);
	if (held)
		memmove(run->buffer.data, run->buffer.data + run->position, held);
	run->buffer.size = held;
	run->position = 0;
	read_sorted(reader->spill, fl_buf_reserve(&run->buffer, size), run->unread.offset, size);
	run->buffer.size += size;
	run->unread.offset += size;
	run->unread.size -= size;
}

static bool next_in_run(struct fl_lane_reader *reader, struct fl_run_reader *run)
{
	u64 step, length, size;
	struct fl_cursor header;

	fill(reader, run, MAX_HEADER_BYTES);
	header = fl_cursor_over(run->buffer.data + run->position, run->buffer.size - run->position,
				NULL, 0);
	if (reader->spill->status || !fl_cursor_varint(&header, &step) ||
	    !fl_cursor_varint(&header, &length) || !fl_cursor_varint(&header, &run->key.rank) ||
	    !fl_cursor_varint(&header, &size))
		return false;
	run->key.from += step;
	run->key.to = run->key.from + length;
	run->position += fl_cursor_offset(&header);
	fill(reader, run, size);
	run->position += size;
	run->payload_size = size;
	return !reader->spill->status;
}

/* Runs are numbered in the order in which they were made, which settles ties. */
static bool comes_first(const struct fl_lane_reader *reader, size_t a, size_t b)
{
	int order = compare_keys(&reader->runs.items[a].key, &reader->runs.items[b].key);

	return order ? order < 0 : a < b;
}

/* struct fl_heap will not do, as its keys are two words and these are four. */
static void sift_down(struct fl_lane_reader *reader, size_t at)
{
	size_t *order = reader->order;
	size_t moving = order[at];

	for (size_t child; (child = 2 * at + 1) < reader->unfinished; at = child) {
		if (child + 1 < reader->unfinished &&
		    comes_first(reader, order[child + 1], order[child]))
			child++;
		if (comes_first(reader, moving, order[child]))
			break;
		order[at] = order[child];
	}
	order[at] = moving;
}

void fl_lane_reader_init(struct fl_lane_reader *reader, struct fl_spill *spill,
			 const struct fl_lane *lane)
{
	const struct fl_spill_run *run;

	if (lane->waiting)
		sort_into_runs(spill);
	*reader = (struct fl_lane_reader){
		.spill = spill,
		.order = fl_calloc(lane->run_count + 1, sizeof(*reader->order)),
	};
	while (reader->runs.count < lane->run_count)
		fl_vec_push(&reader->runs);
	run = lane->latest_run;
	for (size_t i = lane->run_count; i--; run = run->previous)
		reader->runs.items[i].unread = *run;
	for (size_t i = 0; i < reader->runs.count && !spill->status; i++)
		if (next_in_run(reader, &reader->runs.items[i]))
			reader->order[reader->unfinished++] = i;
	for (size_t i = reader->unfinished / 2; i--;)
		sift_down(reader, i);
}

bool fl_lane_next(struct fl_lane_reader *reader)
{
	const struct fl_run_reader *run;

	if (reader->started && reader->unfinished) {
		if (!next_in_run(reader, &reader->runs.items[reader->order[0]]))
			reader->order[0] = reader->order[--reader->unfinished];
		sift_down(reader, 0);
	}
	reader->started = true;
	if (!reader->unfinished || reader->spill->status)
		return false;
	run = &reader->runs.items[reader->order[0]];
	reader->key = run->key;
	reader->payload = fl_cursor_over(run->buffer.data + run->position - run->payload_size,
					 run->payload_size, NULL, 0);
	return true;
}

void fl_lane_reader_deinit(struct fl_lane_reader *reader)
{
	fl_vec_for_each(run, &reader->runs)
		fl_buf_deinit(&run->buffer);
	fl_vec_deinit(&reader->runs);
	free(reader->order);
}
