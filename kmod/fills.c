// SPDX-License-Identifier: GPL-2.0
#include <linux/pagemap.h>

#include "fault.h"
#include "files.h"
#include "fills.h"
#include "writer.h"

static void write_run(struct fl_slot *slot, u64 now)
{
	struct fl_fill *run = &slot->fills.run;
	struct fl_rec_cache_fill *record = fl_write_begin(slot, FL_REC_CACHE_FILL, run->flags,
							  sizeof(*record), now);

	if (record) {
		record->file = run->file;
		record->offset = (u64)run->first << PAGE_SHIFT;
		record->length = (u64)run->count << PAGE_SHIFT;
		fl_write_end();
	}
	run->count = 0;
}

static void join_latest_to_run(struct fl_slot *slot, u64 now)
{
	struct fl_fill *run = &slot->fills.run, *latest = &slot->fills.latest;

	if (run->count && (run->file != latest->file || run->flags != latest->flags ||
			   run->first + run->count != latest->first))
		write_run(slot, now);
	if (run->count)
		run->count += latest->count;
	else
		*run = *latest;
	latest->count = 0;
}

void fl_fills_write(struct fl_slot *slot, u64 now)
{
	join_latest_to_run(slot, now);
	write_run(slot, now);
}

/*
 * A folio knows only its inode, which has no path. It can be named if it is of a file that the
 * task is reading. Anything else is the file system's own metadata, or is about to be written.
 */
static u32 file_of(struct fl_slot *slot, const struct address_space *mapping)
{
	const struct fl_fault *fault = fl_fault_innermost(slot);
	const u32 candidates[] = {
		slot->fills.readahead_file,
		fault ? fault->details.place.file : 0,
		fl_slot_operation(slot) ? slot->operation.call.file : 0,
	};
	int i;

	if (slot->fills.latest.count && slot->fills.latest.mapping == mapping)
		return slot->fills.latest.file;
	for (i = 0; i < ARRAY_SIZE(candidates); i++)
		if (candidates[i] && fl_file_is(candidates[i], mapping->host))
			return candidates[i];
	return 0;
}

void fl_fills_add(struct fl_slot *slot, struct folio *folio)
{
	struct fl_work *work = fl_work_account(slot);
	u32 file;

	if (work)
		work->read_bytes += folio_size(folio);
	fl_fault_note(slot, 0, FL_RETRY_READ);
	if (!fl_slot_context(slot) && !fl_wants(FL_RECORD_READS))
		return;
	file = file_of(slot, folio->mapping);
	if (!file)
		return;
	if (slot->fills.latest.count)
		join_latest_to_run(slot, fl_now());
	slot->fills.latest = (struct fl_fill){
		.mapping = folio->mapping,
		.file = file,
		.flags = fl_in_fault(slot) ? FL_FILL_IN_FAULT : 0,
		.first = folio->index,
		.count = folio_nr_pages(folio),
	};
}

static bool is_page_of(const struct fl_fault *fault, const struct fl_fill *fill)
{
	const struct fl_mapping *place = &fault->details.place;
	pgoff_t index = (place->offset + (fault->address - place->base)) >> PAGE_SHIFT;

	return index - fill->first < fill->count && fl_file_is(place->file, fill->mapping->host);
}

void fl_fills_refault(struct fl_slot *slot, struct folio *folio)
{
	struct fl_fault *fault = fl_fault_innermost(slot);
	struct fl_fill *latest = &slot->fills.latest;
	bool own_page;

	if (folio_test_swapbacked(folio)) {
		/* Swap is read ahead only when the page that faulted is missing too. */
		own_page = true;
	} else if (latest->count && latest->mapping == folio->mapping &&
		   latest->first == folio->index) {
		latest->flags |= FL_FILL_REFAULT;
		own_page = fault && is_page_of(fault, latest);
	} else {
		return;
	}
	if (own_page)
		fl_fault_note(slot, FL_FAULT_REFAULT, 0);
}
