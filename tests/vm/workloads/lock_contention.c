// SPDX-License-Identifier: GPL-2.0
/*
 * Threads fault while another hammers mmap and mprotect, until each has slept in faults several
 * times. They fault in the mapping being changed, so per-VMA locks fall back to mmap_lock.
 */
#include "region.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#define THREADS 2
#define SLEEPS 5
#define PAGES 64

static struct region region;
static atomic_int unfinished = THREADS;

static long sleeps_so_far(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

static void *fault(void *first_page)
{
	long sleeps = 0;

	while (sleeps < SLEEPS) {
		long before = sleeps_so_far();

		for (long i = 0; i < PAGES; i++)
			touch((char *)first_page + i * PAGE, WRITE);
		sleeps += sleeps_so_far() - before;
		must(madvise(first_page, PAGES * PAGE, MADV_DONTNEED));
	}
	answer("contender", "\"sleeps\": %ld", sleeps);
	unfinished--;
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	long size = THREADS * PAGES * PAGE;

	region = anonymous_region(THREADS * PAGES);
	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, fault, region_page(&region, i * PAGES));
	while (unfinished) {
		must(mprotect(region.start, size, PROT_READ | PROT_WRITE | PROT_EXEC));
		must(munmap(anonymous_region(1).start, PAGE));
		must(mprotect(region.start, size, PROT_READ | PROT_WRITE));
	}
	for (long i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	answer("hammer", "\"threads\": %d", THREADS);
	return 0;
}
