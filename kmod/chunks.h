/* SPDX-License-Identifier: GPL-2.0 */
/* A dump held in kernel memory, built a chunk at a time and then read once. */
#ifndef FL_CHUNKS_H
#define FL_CHUNKS_H

#include <linux/list.h>
#include <linux/types.h>
#include <faultline/dump.h>

#define FL_CHUNK_ROOM (128U << 10)
/* Failing a snapshot is better than killing a process for it. */
#define FL_CHUNK_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

struct fl_chunks {
	struct list_head pieces;
	size_t size; /* of the pieces */
	size_t read_offset; /* into the first */
	struct fl_chunk *open; /* with FL_CHUNK_ROOM bytes after it */
	bool failed; /* out of memory */
};

/* Starts with the dump's header. NULL if out of memory. */
struct fl_chunks *fl_chunks_create(void);
void fl_chunks_destroy(struct fl_chunks *chunks);

/*
 * Room for up to @size bytes, at most FL_CHUNK_ROOM, in a chunk of this type and CPU. It is
 * 8-byte aligned if all that came before in the chunk was. Failure shows only at the finish.
 */
void *fl_chunks_reserve(struct fl_chunks *chunks, enum fl_chunk_type type, u32 cpu, size_t size);
void fl_chunks_commit(struct fl_chunks *chunks, size_t size);
/* Commit a page that was built in reserved room. */
void fl_chunks_commit_page(struct fl_chunks *chunks, const struct fl_page *page);
void fl_chunks_add(struct fl_chunks *chunks, enum fl_chunk_type type, const void *data,
		   size_t size);
/* Add the trailer. 0 or -ENOMEM. */
int fl_chunks_finish(struct fl_chunks *chunks);

/* Memory is given back as it is read. */
ssize_t fl_chunks_read(struct fl_chunks *chunks, char __user *buffer, size_t size);

#endif
