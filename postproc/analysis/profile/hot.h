/* SPDX-License-Identifier: GPL-2.0 */
/* A call tree's weight by the function, or the module, that each stack ends in. */
#ifndef FL_ANALYSIS_PROFILE_HOT_H
#define FL_ANALYSIS_PROFILE_HOT_H

#include "analysis/profile/calltree.h"

enum fl_hot_key { FL_HOT_FUNCTION, FL_HOT_MODULE };

struct fl_hot_row {
	const char *host; /* NULL unless the tree is rooted at hosts */
	const char *name;
	u64 weight;
	double percent;
};

struct fl_hot {
	FL_VEC(struct fl_hot_row) rows; /* hottest last */
};

/* @tree must be summed. */
void fl_hot_init(struct fl_hot *hot, const struct fl_calltree *tree, enum fl_hot_key key);
void fl_hot_deinit(struct fl_hot *hot);

#endif
