/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What has been seen of one address space's pages: which it has used, and which of those it has
 * given back, by what call. Anonymous pages are known by their address. A file's are known by
 * their offset, so that one which is mapped again somewhere else is still recognised.
 */
#ifndef FL_MODEL_PAGES_H
#define FL_MODEL_PAGES_H

#include "base/map.h"
#include "model/model.h"

/* The caller sets @budget. Other fields start as zero. */
struct fl_pages {
	/* How many more blocks may be made, by all the address spaces that share this count. */
	size_t *budget;
	bool overflowed; /* a block was refused, so some of the history is missing */

	struct fl_map views; /* by the block's address */
	struct fl_map histories; /* by file, and the block's address or offset */
	struct fl_block_view *latest_view;
};

/* What came before a fault. */
struct fl_page_past {
	bool used; /* it has faulted, and no call has dropped it since */
	bool maybe_mapped; /* it lay around a page that faulted, and the same */
	bool read_again; /* since it last faulted, this space has had it read from the disk */
	bool refaulted; /* that read brought back what reclaim had evicted */
	const struct fl_drop *drop; /* the latest call that dropped it, or NULL */
	/* Another thread's fault ended beside it after this one began. Its why, or else
	 * FL_WHY_UNKNOWN. */
	enum fl_why rival;
};

/* Look the page of @fault up. The result lasts until @pages next changes. */
struct fl_page_past fl_pages_past(struct fl_pages *pages, const struct fl_op_event *fault);
/* Note that @fault has mapped its page. */
void fl_pages_use(struct fl_pages *pages, const struct fl_op_event *fault, enum fl_why why);
/* Note that a range of a file has been read from the disk. */
void fl_pages_fill(struct fl_pages *pages, const struct fl_fill_event *fill);

/* Lay each page in @drop's range that was in use to that call. If @lazily, it may stay mapped. */
void fl_pages_drop(struct fl_pages *pages, const struct fl_drop *drop, bool lazily);
/* Move what is known of a range, as mremap() does. */
void fl_pages_move(struct fl_pages *pages, u64 from, u64 to, u64 length);

/* Forget everything. @pages can be used again. */
void fl_pages_clear(struct fl_pages *pages);

#endif
