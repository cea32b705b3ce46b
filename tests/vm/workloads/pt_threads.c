// SPDX-License-Identifier: GPL-2.0
/* Has more threads than `record --pt` will open events for, says so, and waits to be killed. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define THREADS 300

static void *idle(void *unused)
{
	pause();
	return unused;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&thread, NULL, idle, NULL))
			return 1;
	}
	puts("ready");
	fflush(stdout);
	return pause();
}
