// SPDX-License-Identifier: GPL-2.0
/*
 * Programs with a costly habit each. Usage: habits HABIT [CHANGE [FILE]]
 * CHANGE is a change to the code, spelled as a finding's advice spells it, or "" for none.
 */
#include "workload.h"

#include <spawn.h>

#define MIB (1L << 20)
#define ROUNDS 16
#define NOTHING "/tmp/bin/nothing"

static const char *change = "", *file;

static bool advised(const char *advice)
{
	if (*change && strcmp(change, advice) != 0)
		errx(2, "%s is not the change that this habit knows", change);
	return *change;
}

static NOT_INLINED void fill(char *block, long size)
{
	for (long offset = 0; offset < size; offset += PAGE)
		((volatile char *)block)[offset] = 1;
}

static NOT_INLINED void release(char **blocks, int count)
{
	while (count--)
		free(blocks[count]);
}

static char *map_fresh(long size)
{
	return (char *)must(
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void churn(int count, long size, int rounds)
{
	char *blocks[64];

	while (rounds--) {
		for (int i = 0; i < count; i++)
			fill(blocks[i] = malloc(size), size);
		release(blocks, count);
	}
}

static void small_blocks(void)
{
	churn(16, 64 << 10, ROUNDS);
}

/* glibc's own threshold stops rising at 32 MiB. Only the start of each is used, to be quick. */
static void large_blocks(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		char *block = malloc(40 * MIB);

		fill(block, MIB);
		release(&block, 1);
	}
}

static void discard(void)
{
	char *block = map_fresh(MIB);

	for (int round = 0; round < ROUNDS; round++) {
		fill(block, MIB);
		must(madvise(block, MIB, advised("MADV_FREE") ? MADV_FREE : MADV_DONTNEED));
	}
}

static void remap(void)
{
	char *block = map_fresh(MIB);

	for (int round = 0; round < ROUNDS; round++) {
		fill(block, MIB);
		if (advised("Keep the mapping"))
			continue;
		must(munmap(block, MIB));
		block = map_fresh(MIB);
	}
}

static void read_first(void)
{
	const long size = 16 * MIB;
	volatile char *counts = map_fresh(size);

	if (advised("madvise(MADV_POPULATE_WRITE)"))
		must(madvise((char *)counts, size, MADV_POPULATE_WRITE));
	for (long offset = 0; offset < size; offset += PAGE)
		if (!counts[offset])
			counts[offset] = 1;
}

static void first_touch(void)
{
	const long size = 32 * MIB;
	char *block = malloc(size);

	fill(block, size);
	release(&block, 1);
}

/* In one call, so that the job is not mostly about first touches. */
static char *large_heap(long size)
{
	return (char *)must(mmap(NULL, size, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
}

static void snapshot(void)
{
	char *cache = large_heap(20 * MIB);

	if (advised("madvise(MADV_DONTFORK)"))
		must(madvise(cache, 20 * MIB, MADV_DONTFORK));
	for (int round = 0; round < 4; round++) {
		pid_t child = must(fork());

		if (!child)
			_exit(0);
		fill(cache, 10 * MIB);
		reap(child);
	}
}

static NOT_INLINED void run_helper(void)
{
	char *const argv[] = { NOTHING, NULL };
	pid_t child;

	if (advised("posix_spawn()")) {
		if (posix_spawn(&child, NOTHING, NULL, NULL, argv, environ))
			errx(1, "posix_spawn failed");
	} else if (!(child = must(fork()))) {
		must(execv(NOTHING, argv));
	}
	reap(child);
}

static void spawn(void)
{
	large_heap(20 * MIB);
	for (int round = 0; round < 2 * ROUNDS; round++)
		run_helper();
}

static void search(void)
{
	for (int round = 0; round < 2 * ROUNDS; round++) {
		pid_t child = must(fork());

		if (!child)
			must(execlp("nothing", "nothing", NULL));
		reap(child);
	}
}

static char *map_file(long *size)
{
	int fd = must(open(file, O_RDONLY));

	*size = must(lseek(fd, 0, SEEK_END));
	return (char *)must(mmap(NULL, *size, PROT_READ, MAP_SHARED, fd, 0));
}

static NOT_INLINED void scan(const volatile char *start, long size, long step)
{
	for (long offset = 0; offset < size; offset += step)
		(void)start[offset];
}

static void rescan(void)
{
	long size;
	char *start = map_file(&size);

	for (int pass = 0; pass < 6; pass++)
		scan(start, size, PAGE);
}

static void scan_once(void)
{
	long size;
	char *start = map_file(&size);

	scan(start, size, PAGE);
}

static void scan_as_if_random(void)
{
	long size;
	char *start = map_file(&size);

	must(madvise(start, size,
		     advised("madvise(MADV_SEQUENTIAL)") ? MADV_SEQUENTIAL : MADV_RANDOM));
	scan(start, size, PAGE);
}

static void probe(void)
{
	const long spacing = 256 << 10;
	long size;
	char *start = map_file(&size);

	if (advised("madvise(MADV_RANDOM)"))
		must(madvise(start, size, MADV_RANDOM));
	/* 37 has no factor in common with a power of two, so each place comes once. */
	for (long i = 0; i < size / spacing; i++)
		scan(start + i * 37 % (size / spacing) * spacing, PAGE, PAGE);
}

static void sparse_huge_pages(void)
{
	const long size = 192 * MIB;
	char *block = map_fresh(size);

	must(madvise(block, size, MADV_HUGEPAGE));
	for (long offset = 0; offset < size; offset += 2 * MIB)
		fill(block + offset, PAGE);
}

/* It has every habit in small measure, beside real work. */
static void healthy(void)
{
	churn(16, 64 << 10, 2);
	fill(map_fresh(4 * MIB), 4 * MIB);
	run_helper();
	for (volatile long i = 0; i < 15000000; i++)
		;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = {
		{ "small-blocks", small_blocks },
		{ "large-blocks", large_blocks },
		{ "discard", discard },
		{ "remap", remap },
		{ "read-first", read_first },
		{ "first-touch", first_touch },
		{ "snapshot", snapshot },
		{ "spawn", spawn },
		{ "search", search },
		{ "rescan", rescan },
		{ "scan-once", scan_once },
		{ "scan-as-if-random", scan_as_if_random },
		{ "probe", probe },
		{ "sparse-huge-pages", sparse_huge_pages },
		{ "healthy", healthy },
	};

	change = argc > 2 ? argv[2] : "";
	file = argc > 3 ? argv[3] : "";
	for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(habits[0]); i++) {
		if (!strcmp(argv[1], habits[i].name)) {
			habits[i].run();
			return 0;
		}
	}
	errx(2, "usage: habits HABIT [CHANGE [FILE]]");
}
