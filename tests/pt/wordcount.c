// SPDX-License-Identifier: GPL-2.0
/* Ordinary work for the benchmark's trace: make up words, count them in a tree, sort and search. */
#include <regex.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS 150

struct tally {
	char word[24];
	int count;
};

static int by_word(const void *a, const void *b)
{
	return strcmp(((const struct tally *)a)->word, ((const struct tally *)b)->word);
}

static int by_count(const void *a, const void *b)
{
	const struct tally *const *x = a, *const *y = b;

	return (*y)->count - (*x)->count ?: by_word(*x, *y);
}

int main(void)
{
	static struct tally words[WORDS], *distinct[WORDS];
	int nr_distinct = 0, matches = 0;
	void *tree = NULL;
	regex_t pattern;

	for (int i = 0; i < WORDS; i++) {
		struct tally **found;

		snprintf(words[i].word, sizeof(words[i].word), "w%lx-%.1f", random() % 40,
			 i % 3 / 2.0);
		found = tsearch(&words[i], &tree, by_word);
		if (!found)
			return 1;
		if (!(*found)->count++)
			distinct[nr_distinct++] = *found;
	}
	qsort(distinct, nr_distinct, sizeof(void *), by_count);
	if (regcomp(&pattern, "^w[0-9]+-(0|1)\\.0$", REG_EXTENDED | REG_NOSUB))
		return 1;
	for (int i = 0; i < nr_distinct; i++)
		matches += !regexec(&pattern, distinct[i]->word, 0, NULL, 0);
	regfree(&pattern);
	return !matches;
}
