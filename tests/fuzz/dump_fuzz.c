// SPDX-License-Identifier: GPL-2.0
/* Dumps and snapshots. dump/chunk.c is built to take every checksum as right. */
#include "fuzz.h"

#include "input/dump_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fl_read_options options = fuzz_options();
	const struct fl_source source = { .name = "input", .data = data, .size = size };

	if (size && fl_format_dump.detect(&source, &options))
		fuzz_input(NULL, data, size, &options);
	return 0;
}
