/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folded stacks, named as FlameGraph's stackcollapse scripts name them, so that tools built on
 * those scripts' output work on ours. The rules are in docs/profiles.md.
 */
#ifndef FL_ANALYSIS_PROFILE_FOLDED_H
#define FL_ANALYSIS_PROFILE_FOLDED_H

#include "analysis/profile/calltree.h"

enum fl_annotation {
	FL_ANNOTATE_KERNEL = BIT(0), /* with _[k] */
	FL_ANNOTATE_JIT = BIT(1), /* with _[j] */
	FL_ANNOTATE_ADDRESS = BIT(2), /* of frames without a symbol, if the tree has it */
};

/*
 * Call @emit with each distinct stack of @tree that has samples: "root;caller;leaf", in byte
 * order, with its own weight. Names are made visible text, and hold no semicolon.
 */
void fl_fold(const struct fl_calltree *tree, u32 annotations,
	     void (*emit)(void *context, const char *stack, size_t size, u64 weight),
	     void *context);

#endif
