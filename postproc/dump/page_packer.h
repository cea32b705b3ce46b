/* SPDX-License-Identifier: GPL-2.0 */
/* Writing one CPU's pages as packed, compressed chunks. */
#ifndef FL_DUMP_PAGE_PACKER_H
#define FL_DUMP_PAGE_PACKER_H

#include "dump/writer.h"
#include "dump/pack.h"

struct fl_page_packer {
	struct fl_dump_writer *writer;
	size_t batch_size;
	struct fl_chunk header;
	struct fl_buf pages;
	struct fl_packed packed;
	struct fl_buf joined;
	struct fl_buf unpacked;
};

/* A reader holds a chunk of each of the @ring_count CPUs at once, so with more they get smaller. */
void fl_page_packer_init(struct fl_page_packer *packer, struct fl_dump_writer *writer,
			 size_t ring_count);
void fl_page_packer_deinit(struct fl_page_packer *packer);

/* Add whole pages, as a raw chunk holds them. They may be written now, or by a later call. */
enum fl_status fl_page_packer_add(struct fl_page_packer *packer, struct fl_cursor *pages,
				  struct fl_error *err);
enum fl_status fl_page_packer_flush(struct fl_page_packer *packer, struct fl_error *err);

#endif
