// SPDX-License-Identifier: GPL-2.0
#include "dump/page_packer.h"

#include "dump/chunk.h"

#define MIN_BATCH ((size_t)32 << 10)
#define MAX_BATCH ((size_t)FL_MAX_CHUNK_SIZE - FL_PAGE_SIZE)
#define ALL_BATCHES ((size_t)32 << 20)

void fl_page_packer_init(struct fl_page_packer *packer, struct fl_dump_writer *writer,
			 size_t ring_count)
{
	size_t share = ALL_BATCHES / (ring_count ?: 1);

	*packer = (struct fl_page_packer){
		.writer = writer,
		.batch_size = FL_MAX(MIN_BATCH, FL_MIN(share, MAX_BATCH)),
	};
}

void fl_page_packer_deinit(struct fl_page_packer *packer)
{
	fl_buf_deinit(&packer->pages);
	fl_packed_deinit(&packer->packed);
	fl_buf_deinit(&packer->joined);
	fl_buf_deinit(&packer->unpacked);
}

/* The packed file replaces the only other copy, so each chunk is proved to come back the same. */
static bool packs_faithfully(struct fl_page_packer *packer, struct iovec parts[1 + FL_PACK_COUNT])
{
	const struct fl_buf *pages = &packer->pages;
	struct fl_cursor joined;

	if (!fl_pack(&packer->packed, pages->data, pages->size))
		return false;
	for (int i = 0; i <= FL_PACK_COUNT; i++) {
		const struct fl_buf *part = i ? &packer->packed.columns[i - 1] :
						&packer->packed.index;

		parts[i] = (struct iovec){ part->data, part->size };
	}
	fl_packed_join(&packer->packed, &packer->joined);
	/* Pages in which nothing repeats can grow. */
	if (packer->joined.size > FL_MAX_CHUNK_SIZE)
		return false;
	joined = fl_cursor_over(packer->joined.data, packer->joined.size, NULL, 0);
	return fl_unpack(&joined, &packer->unpacked) && packer->unpacked.size == pages->size &&
	       !memcmp(packer->unpacked.data, pages->data, pages->size);
}

enum fl_status fl_page_packer_flush(struct fl_page_packer *packer, struct fl_error *err)
{
	struct iovec parts[1 + FL_PACK_COUNT];
	size_t count = ARRAY_SIZE(parts);

	if (!packer->pages.size)
		return FL_OK;
	packer->header.flags = FL_CHUNK_ZSTD;
	packer->header.type = FL_CHUNK_SHAPED_PAGES;
	if (!packs_faithfully(packer, parts)) {
		packer->header.type = FL_CHUNK_PAGES;
		parts[0] = (struct iovec){ packer->pages.data, packer->pages.size };
		count = 1;
	} else if (packer->packed.longest < 1ULL << 62) {
		packer->header.flags |= (64 - __builtin_clzll(packer->packed.longest | 1))
					<< FL_CHUNK_REACH_SHIFT;
	}
	packer->pages.size = 0;
	return fl_dump_write_parts(packer->writer, packer->header, parts, count, err);
}

enum fl_status fl_page_packer_add(struct fl_page_packer *packer, struct fl_cursor *pages,
				  struct fl_error *err)
{
	while (fl_cursor_left(pages)) {
		struct fl_cursor peek = *pages;
		struct fl_page page;
		const void *bytes;

		if (!fl_cursor_read(&peek, &page) || page.size < sizeof(page) ||
		    page.size > FL_PAGE_SIZE)
			return fl_cursor_fail(&peek, err, FL_E_CORRUPT, "a page is malformed");
		bytes = fl_cursor_take(pages, page.size);
		if (!bytes)
			return fl_cursor_fail(pages, err, FL_E_CORRUPT, "a page is cut short");
		if ((packer->pages.size >= packer->batch_size || page.cpu != packer->header.cpu) &&
		    fl_page_packer_flush(packer, err))
			return FL_E_SYSTEM;
		if (!packer->pages.size)
			packer->header = (struct fl_chunk){ .cpu = page.cpu,
							    .first = page.first_time };
		packer->header.last = page.last_time;
		fl_buf_add(&packer->pages, bytes, page.size);
	}
	return FL_OK;
}
