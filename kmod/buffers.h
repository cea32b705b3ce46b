/* SPDX-License-Identifier: GPL-2.0 */
/* The per-CPU rings: their memory, and what readers do to them. writer.h is the other side. */
#ifndef FL_BUFFERS_H
#define FL_BUFFERS_H

#include <linux/percpu.h>
#include <faultline/dump.h>

#include "ring.h"
#include "stack_state.h"

/* Too large for per-CPU data. Only its CPU uses it, with interrupts off. */
struct fl_scratch {
	u64 stack_image[FL_STACK_IMAGE_SIZE / sizeof(u64)];
	struct fl_word_run runs[FL_MAX_WORD_RUNS];
	char path[FL_PATH_MAX];
};

struct fl_buffer {
	struct fl_ring ring;
	u64 brief_deadline; /* a brief fault must end before this */
	u64 brief_budget; /* and be shorter than this, from which its duration is then taken */
	bool task_in_page; /* the open page's latest task record is of the running task */
	struct fl_scratch *scratch; /* NULL, like the ring's pages, if there was no memory */
	struct fl_stack_state stacks;

	/* The ring as fl_buffers_flush() left it. */
	u64 flushed_pages;
	struct fl_cpu_totals flushed;
};

DECLARE_PER_CPU_ALIGNED(struct fl_buffer, fl_buffer);

/* As fl_recording.info says. */
int fl_buffers_create(void);
void fl_buffers_destroy(void);

/* Complete every open page, and note each ring's counts at that moment. May sleep. */
void fl_buffers_flush(void);
bool fl_buffers_want_reader(void);
int fl_buffer_mmap(struct vm_area_struct *vma);
void fl_buffers_totals(struct fl_totals *totals);

/* In overwrite mode: keep the newest three quarters of every ring, or stop keeping them. */
void fl_buffers_shield(void);
void fl_buffers_unshield(void);
/* Keep only what has been written since the last flush. */
void fl_buffers_shield_unflushed(void);

#endif
