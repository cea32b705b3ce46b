// SPDX-License-Identifier: GPL-2.0
/* Every format of other tools' text. */
#include "fuzz.h"

#include "input/text/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fl_read_options options = { .event = size % 11 ? NULL : "cycles" };
	const struct fl_source source = { .name = "input", .data = data, .size = size };
	const struct fl_format *format = &fl_format_text;
	size_t count = 0;

	while (fl_text_formats[count])
		count++;
	/* Detection reads only a file's start, so every reader must stand any text after that. */
	if (count && size && !format->detect(&source, &options))
		format = fl_text_formats[size % count];
	fuzz_input(format, data, size, &options);
	return 0;
}
