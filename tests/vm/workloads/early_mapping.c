// SPDX-License-Identifier: GPL-2.0
/* Map PATH and start a thread, wait for the recording to begin, then fault in old and new tasks. */
#include "region.h"

#include <pthread.h>

static pthread_barrier_t released;

static void *old_thread(void *unused)
{
	struct region region = anonymous_region(REGION_PAGES);

	pthread_barrier_wait(&released);
	provoke("early-thread", "anon", &region, WRITE);
	return NULL;
}

int main(int argc, char **argv)
{
	struct region region;
	pthread_t thread;
	pid_t child;

	if (argc != 2)
		errx(2, "usage: early_mapping PATH");
	region = file_region(create_file(argv[1]), argv[1], MAP_SHARED);
	defer_release();
	pthread_barrier_init(&released, NULL, 2);
	pthread_create(&thread, NULL, old_thread, NULL);

	await_release();
	pthread_barrier_wait(&released);
	pthread_join(thread, NULL);
	provoke("early-mapping", "shmem", &region, READ);

	child = must(fork());
	if (!child) {
		provoke("late-child", "shmem", &region, READ);
		exit(0);
	}
	reap(child);
	return 0;
}
