// SPDX-License-Identifier: GPL-2.0
#include "cli/suggest.h"

#include <string.h>

#define MAX_WORD 32

/* Insertions, deletions, substitutions and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
	u8 cost[MAX_WORD + 1][MAX_WORD + 1];

	for (size_t i = 0; i <= a_size; i++) {
		for (size_t j = 0; j <= b_size; j++) {
			int least;

			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			least = FL_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			least = FL_MIN(least, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = FL_MIN(least, cost[i - 2][j - 2] + 1);
			cost[i][j] = least;
		}
	}
	return cost[a_size][b_size];
}

void fl_suggest(struct fl_suggestion *suggestion, const char *candidate)
{
	const char *typed = suggestion->typed;
	size_t typed_size = strlen(typed);
	size_t size = strlen(candidate);
	size_t shorter = FL_MIN(typed_size, size);
	size_t distance;

	if (typed_size > MAX_WORD || size > MAX_WORD)
		return;
	distance = edit_distance(typed, typed_size, candidate, size);
	/* An abbreviation, or a longer form such as "flamegraph". */
	if (shorter >= 3 && !strncmp(typed, candidate, shorter))
		distance = FL_MIN(distance, 2);
	else if (distance > (typed_size > 4 ? 2U : 1U))
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}
