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

struct fl_pt_node {
	struct fl_pt_node *links[2]; /* the blocks at @successors, once they have been asked for */
	u64 successors[2]; /* the next instruction, and a direct branch's target */
	u64 last; /* its last instruction, or where the code gave out */
	u32 instructions;
	u8 exit;
	u8 kind; /* enum fl_branch_kind */
	bool is_near_call;
	u64 start;
	u64 view; /* what it is valid for: see fl_pt_view_of() */
};

/* All zeros but for @memory to begin with. */
struct fl_pt_graph {
	struct fl_pt_memory *memory;
	struct fl_map nodes;
	struct fl_arena arena;
	struct pt_insn_decoder *scanner;
	u8 script[40]; /* a trace that tells @scanner where to begin */
};

/* User code is the same throughout one space, and the kernel's until it next changes itself. */
static inline u64 fl_pt_view_of(const struct fl_pt_memory *memory, u64 address)
{
	return fl_pt_is_kernel(address) ? memory->valid_until : (uintptr_t)memory->space;
}

struct fl_pt_node *fl_pt_graph_learn(struct fl_pt_graph *graph, u64 address);

/* The block of 64-bit code that starts at @address, in the space that the memory has selected. */
static inline struct fl_pt_node *fl_pt_graph_find(struct fl_pt_graph *graph, u64 address)
{
	return fl_map_get(&graph->nodes, address, fl_pt_view_of(graph->memory, address)) ?:
		       fl_pt_graph_learn(graph, address);
}

static inline struct fl_pt_node *fl_pt_graph_follow(struct fl_pt_graph *graph,
						    struct fl_pt_node *node, bool taken)
{
	if (unlikely(!node->links[taken]))
		node->links[taken] = fl_pt_graph_find(graph, node->successors[taken]);
	return node->links[taken];
}

/* Forget it all if it has grown large. No node may be in use. */
void fl_pt_graph_trim(struct fl_pt_graph *graph);
void fl_pt_graph_deinit(struct fl_pt_graph *graph);

#endif
