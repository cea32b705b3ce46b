/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The basic blocks that a trace has run, linked to their successors, so that code is decoded (by
 * libipt) only the first time. One thread at a time.
 */
#ifndef FL_PT_GRAPH_H
#define FL_PT_GRAPH_H

#include "pt/memory.h"

enum fl_pt_exit {
	FL_PT_EXIT_CONDITIONAL,
	FL_PT_EXIT_DIRECT,
	FL_PT_EXIT_RETURN,
	FL_PT_EXIT_INDIRECT, /* far transfers too */
	FL_PT_EXIT_NO_CODE,
	FL_PT_EXIT_BAD_CODE,
};

/* User code's addresses are offsets in its file, so that every process can share its blocks. */
struct fl_pt_node {
	struct fl_pt_node *links[2]; /* the blocks at @successors, once they have been asked for */
	u64 successors[2]; /* the next instruction, and a direct branch's target */
	u64 last; /* its last instruction, or where the code gave out */
	u32 instructions;
	u8 exit;
	u8 kind; /* enum fl_branch_kind */
	bool is_near_call;
	u64 start;
	u64 region; /* identifies the mapping, or the state of the kernel's code */
};

/* A block as it is mapped. */
struct fl_pt_place {
	struct fl_pt_node *node;
	u64 bias; /* what to add to its addresses */
};

#define FL_PT_RECENT_BITS 12

/* The caller sets @memory, and the mode with fl_pt_graph_set_mode(). Other fields start as zero. */
struct fl_pt_graph {
	struct fl_pt_memory *memory;
	enum pt_exec_mode mode;
	u64 mode_key; /* keeps apart what the same bytes mean in each mode */
	struct fl_map nodes;
	struct fl_arena arena;
	struct pt_insn_decoder *scanner;
	u8 script[40]; /* a trace that tells @scanner where to begin */
	struct fl_perf_mapping scanned; /* what @scanner may read */
	struct fl_pt_recent {
		u64 address;
		u64 view;
		struct fl_pt_place place;
	} recent[1 << FL_PT_RECENT_BITS];
};

/* User code is the same throughout one space, and the kernel's until it next changes itself. */
static inline u64 fl_pt_view_of(const struct fl_pt_graph *graph, u64 address)
{
	const struct fl_pt_memory *memory = graph->memory;

	return graph->mode_key ^
	       (fl_perf_is_kernel(address) ? memory->valid_until : (uintptr_t)memory->space);
}

/* It holds for the blocks that are looked up from now on. */
static inline void fl_pt_graph_set_mode(struct fl_pt_graph *graph, enum pt_exec_mode mode)
{
	graph->mode = mode;
	graph->mode_key = (u64)(mode ^ ptem_64bit) << 60;
}

struct fl_pt_place fl_pt_graph_learn(struct fl_pt_graph *graph, u64 address);
struct fl_pt_place fl_pt_graph_link(struct fl_pt_graph *graph, struct fl_pt_place from, bool taken);

/* The block that starts at @address, in the space that the memory has selected. */
static inline struct fl_pt_place fl_pt_graph_find(struct fl_pt_graph *graph, u64 address)
{
	struct fl_pt_recent *recent =
		&graph->recent[fl_pt_hash_address(address, FL_PT_RECENT_BITS)];
	u64 view = fl_pt_view_of(graph, address);

	if (unlikely(recent->address != address || recent->view != view || !recent->place.node))
		*recent = (struct fl_pt_recent){ address, view, fl_pt_graph_learn(graph, address) };
	return recent->place;
}

static inline struct fl_pt_place fl_pt_graph_follow(struct fl_pt_graph *graph,
						    struct fl_pt_place from, bool taken)
{
	struct fl_pt_node *node = from.node->links[taken];

	return likely(node) ? (struct fl_pt_place){ node, from.bias } :
			      fl_pt_graph_link(graph, from, taken);
}

/* Forget it all if it has grown large. No node may be in use. */
void fl_pt_graph_trim(struct fl_pt_graph *graph);
void fl_pt_graph_deinit(struct fl_pt_graph *graph);

#endif
