// SPDX-License-Identifier: GPL-2.0
/*
 * The short form of a fuzzer, which needs no clang: replay-NAME COUNT FILE...
 * Runs each file, and then COUNT mutations of them that are the same every time.
 */
#include "fuzz.h"

#include <sanitizer/common_interface_defs.h>

#include "base/buf.h"

#define SAVED_INPUT "failed-input"

static struct fl_buf input;

static size_t pick(size_t limit)
{
	return limit ? (size_t)lrand48() % limit : 0;
}

static void mutate(void)
{
	static const u8 edges[] = { 0, 1, 0x7f, 0x80, 0xff, '\n', ' ', ';', '(', '9' };
	size_t at = pick(input.size), from = pick(input.size);
	size_t room = input.size - FL_MAX(at, from);
	size_t size = pick(FL_MIN(room, 64));

	if (!input.size)
		return;
	switch (pick(8)) {
	case 0:
		input.size = at;
		break;
	case 1:
		memmove(input.data + at, input.data + at + size, input.size - at - size);
		input.size -= size;
		break;
	case 2:
		memmove(input.data + at, input.data + from, size);
		break;
	case 3:
	case 4:
		memset(input.data + at, edges[pick(sizeof(edges))], size % 9);
		break;
	default:
		input.data[at] ^= 1 << pick(8);
	}
}

static void save_input(void)
{
	FILE *file = fopen(SAVED_INPUT, "w");

	if (!file)
		return;
	fwrite(input.data, 1, input.size, file);
	fclose(file);
	fprintf(stderr, "the input is in " SAVED_INPUT "\n");
}

static void run(const char *path, size_t mutations)
{
	struct fl_context context = {};
	struct fl_source source;
	struct fl_error err;
	u8 *exact;

	require(!fl_source_open(&context, &source, path, &err));
	input.size = 0;
	fl_buf_add(&input, source.data, source.size);
	fl_source_close(&source);
	fl_context_deinit(&context);
	while (mutations--)
		mutate();
	/* With no spare room after it, the sanitizer sees a read past the end. */
	exact = fl_calloc(FL_MAX(input.size, 1), 1);
	if (input.size)
		memcpy(exact, input.data, input.size);
	LLVMFuzzerTestOneInput(exact, input.size);
	free(exact);
}

int main(int argc, char **argv)
{
	unsigned long count;

	require(argc > 2);
	count = strtoul(argv[1], NULL, 10);
	srand48(1);
	__sanitizer_set_death_callback(save_input);
	for (int i = 2; i < argc; i++)
		run(argv[i], 0);
	for (unsigned long i = 0; i < count; i++) {
		const char *path = argv[2 + pick(argc - 2)];

		run(path, 1 + pick(4));
	}
	printf("%lu inputs\n", count + argc - 2);
	return 0;
}
