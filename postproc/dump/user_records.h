/* SPDX-License-Identifier: GPL-2.0 */
/* Stepping over pages and their records without decoding them. */
#ifndef FL_DUMP_USER_RECORDS_H
#define FL_DUMP_USER_RECORDS_H

#include <faultline/records.h>

#include "base/cursor.h"

/* Take the next page of @pages. False at their end, and if the page is malformed. */
static inline bool fl_take_page(struct fl_cursor *pages, struct fl_page *header,
				struct fl_cursor *records)
{
	struct fl_cursor rest = *pages;

	if (!fl_cursor_read(&rest, header) || header->size < sizeof(*header) ||
	    !fl_cursor_split(&rest, header->size - sizeof(*header), records))
		return false;
	*pages = rest;
	return true;
}

/* The same for a record, whose first byte is its type. @records is left where a bad one starts. */
static inline bool fl_take_record(struct fl_cursor *records, struct fl_cursor *record)
{
	struct fl_rec_head head;

	if (!fl_cursor_peek(records, &head))
		return false;
	if (head.type & FL_REC_BRIEF)
		head.size = sizeof(struct fl_rec_brief);
	return head.size >= FL_RECORD_ALIGN && fl_cursor_split(records, head.size, record);
}

/* When a brief fault ended. @full_time is that of the latest other event in its page. */
static inline u64 fl_brief_end(const struct fl_rec_brief *brief, u64 full_time)
{
	return full_time + (s32)(brief->end - (u32)full_time);
}

#endif
