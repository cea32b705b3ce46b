// SPDX-License-Identifier: GPL-2.0
/* perf.data and raw PT, decoded against the program that the seeds are traces of. */
#include "fuzz.h"

#include "input/perf_data.h"
#include "input/pt_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fl_read_options options = fuzz_options();
	const struct fl_source source = { .name = "input", .data = data, .size = size };
	char *image = fl_asprintf("%s/program@0", options.symfs);

	if (size && fl_format_perf_data.detect(&source, &options)) {
		fuzz_input(&fl_format_perf_data, data, size, &options);
	} else {
		options.images = (const char *const *)&image;
		options.image_count = 1;
		if (size && fl_format_raw_pt.detect(&source, &options))
			fuzz_input(&fl_format_raw_pt, data, size, &options);
	}
	free(image);
	return 0;
}
