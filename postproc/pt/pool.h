/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes the slices that a pass wants, on several threads, a bounded way ahead of the one thread
 * that takes them.
 */
#ifndef FL_PT_POOL_H
#define FL_PT_POOL_H

#include "pt/decoder.h"

struct fl_pt_pool;
struct fl_pt_job;

/* A slice to decode. */
struct fl_pt_ticket {
	const struct fl_pt_stream *stream;
	const struct fl_pt_slice *slice;
	struct fl_pt_job *job; /* the pool's */
	bool claimed; /* the pool's */
};

/*
 * @tickets are decoded ahead in order of time, and must outlive the pool. @threads counts the
 * caller's; 0 is one a CPU.
 */
struct fl_pt_pool *fl_pt_pool_create(const struct fl_pt_code *code, struct fl_pt_ticket *tickets,
				     size_t count, unsigned int threads);
void fl_pt_pool_destroy(struct fl_pt_pool *pool);

/* The ticket's next steps, which last until the next call for it; NULL once, when none are left. */
struct fl_pt_steps *fl_pt_pool_take(struct fl_pt_pool *pool, struct fl_pt_ticket *ticket);

#endif
