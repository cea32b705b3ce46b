// SPDX-License-Identifier: GPL-2.0
/*
 * A small server's life, with a mark at each stage. It loads a cache, and serves requests whose
 * buffers make malloc() grow and trim the heap. Then it forks, and writes to the cache meanwhile.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <faultline/mark.h>

#define ENTRIES 1000
#define ENTRY_SIZE 4000
#define BUFFERS 8
#define BUFFER_SIZE 60000
#define REQUESTS 50
#define APART __attribute__((noinline))

static char *cache[ENTRIES];

static APART void load_cache(void)
{
	for (int i = 0; i < ENTRIES; i++) {
		cache[i] = malloc(ENTRY_SIZE);
		memset(cache[i], 1, ENTRY_SIZE);
	}
}

static APART void render_page(volatile char *buffer)
{
	for (int i = 0; i < BUFFER_SIZE; i += 8)
		buffer[i] = (char)i;
}

static APART void handle_request(void)
{
	char *buffers[BUFFERS];

	for (int i = 0; i < BUFFERS; i++) {
		buffers[i] = malloc(BUFFER_SIZE);
		render_page(buffers[i]);
	}
	for (int i = BUFFERS; i--;)
		free(buffers[i]);
}

static APART void update_cache(int request)
{
	for (int i = request; i < ENTRIES; i += REQUESTS)
		cache[i][0]++;
}

int main(void)
{
	int pipe_ends[2];
	char byte;

	faultline_mark("load");
	load_cache();

	faultline_mark("serve");
	for (int i = 0; i < REQUESTS; i++)
		handle_request();

	faultline_mark("snapshot");
	if (pipe(pipe_ends))
		return 1;
	if (!fork()) {
		close(pipe_ends[1]);
		return (int)read(pipe_ends[0], &byte, 1);
	}
	for (int i = 0; i < REQUESTS; i++) {
		handle_request();
		update_cache(i);
	}
	close(pipe_ends[1]);
	return wait(NULL) < 0;
}
