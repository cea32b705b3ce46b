/* SPDX-License-Identifier: GPL-2.0 */
/* The records that have a full time, for page.c. */
#ifndef FL_DUMP_PAGE_EVENTS_H
#define FL_DUMP_PAGE_EVENTS_H

#include "dump/page.h"

static inline enum fl_access fl_access_of(u32 facts)
{
	if (facts & FL_FAULT_FETCH)
		return FL_ACCESS_EXECUTE;
	return facts & FL_FAULT_WRITE ? FL_ACCESS_WRITE : FL_ACCESS_READ;
}

static inline const struct fl_file *fl_page_file(const struct fl_page_decoder *decoder, u32 id)
{
	return id ? fl_map_get(decoder->context->files, id, 0) : NULL;
}

/*
 * Fill in the type and payload of decoder->event from @record, which covers one record of @type.
 * FL_END if that type is not known, and FL_E_CORRUPT if the record is malformed.
 */
enum fl_status fl_decode_event(struct fl_page_decoder *decoder, u8 type, struct fl_cursor *record);

#endif
