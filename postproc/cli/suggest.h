/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the word that the user probably meant. */
#ifndef FL_CLI_SUGGEST_H
#define FL_CLI_SUGGEST_H

#include "base/types.h"

/* Set @typed and zero the rest, then offer each valid word. */
struct fl_suggestion {
	const char *typed;
	const char *best; /* NULL while nothing is close */
	size_t distance;
};

void fl_suggest(struct fl_suggestion *suggestion, const char *candidate);

#endif
