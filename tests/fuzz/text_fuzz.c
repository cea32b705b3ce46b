// SPDX-License-Identifier: GPL-2.0
/* `perf script` samples and branches, folded stacks and DTrace stacks. */
#include "fuzz.h"

#include "input/text/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct fl_format *const formats[] = { &fl_perf_script_format,
							   &fl_dtrace_format, &fl_folded_format };
	const struct fl_read_options options = { .event = size % 11 ? NULL : "cycles" };
	const struct fl_source source = { FL_GLOBAL, "input", data, size };
	size_t i = 0;

	while (size && i < ARRAY_SIZE(formats) && !formats[i]->detect(&source, &options))
		i++;
	/* Detection reads only a file's start, so every reader must stand any text after that. */
	fuzz_input(formats[i < ARRAY_SIZE(formats) ? i : size % ARRAY_SIZE(formats)], data, size,
		   &options);
	return 0;
}
