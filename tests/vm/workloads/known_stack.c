// SPDX-License-Identifier: GPL-2.0
/*
 * COUNT faults, each beneath a frame whose words say which page it is for: word i of page p's is
 * p + i where i is a multiple of CHANGING, and i elsewhere. Half are made by a second thread.
 */
#include "region.h"

#include <pthread.h>

#define WORDS 1200
#define CHANGING 50

static void *fault_beneath_pattern(void *count)
{
	struct region region = anonymous_region((long)count);
	volatile uint64_t words[WORDS];

	for (long i = 0; i < WORDS; i++)
		words[i] = i;
	for (long page = 0; page < region.count; page++) {
		for (long i = 0; i < WORDS; i += CHANGING)
			words[i] = page + i;
		touch(region_page(&region, page) + MARK, WRITE);
	}
	answer("pattern",
	       "\"address\": %ld, \"count\": %ld, \"stride\": %ld, \"words\": %ld, "
	       "\"word_count\": %d, \"changing\": %d",
	       (long)region.start + MARK, region.count, PAGE, (long)words, WORDS, CHANGING);
	return NULL;
}

static void list_code(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512], *rest;

	while (maps && fgets(line, sizeof(line), maps)) {
		unsigned long start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);

		if (rest[3] == 'x' && !strstr(rest, "[vsyscall]"))
			answer("code", "\"start\": %lu, \"end\": %lu", start, end);
	}
	if (maps)
		fclose(maps);
}

/* The call fails at the hole, and writable code changes none of the kernel's own counts. */
static void make_code_by_a_failed_call(void)
{
	struct region region = anonymous_region(3);

	must(munmap(region.start + 2 * PAGE, PAGE));
	/* This fault's stack has the map from before. */
	touch(region.start, WRITE);
	if (!mprotect(region.start + PAGE, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC))
		errx(1, "mprotect() passed over a hole");
}

int main(int argc, char **argv)
{
	long half = number_argument(argc, argv, 1, "COUNT") / 2;
	pthread_t thread;

	/* More ranges than one record of a map holds. */
	for (int i = 0; i < 12; i++)
		must(mprotect(anonymous_region(3).start + PAGE, PAGE, PROT_READ | PROT_EXEC));
	make_code_by_a_failed_call();
	pthread_create(&thread, NULL, fault_beneath_pattern, (void *)half);
	fault_beneath_pattern((void *)half);
	pthread_join(thread, NULL);
	list_code();
	return 0;
}
