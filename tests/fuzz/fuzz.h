/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share: see docs/fuzzing.md. */
#ifndef FL_TESTS_FUZZ_H
#define FL_TESTS_FUZZ_H

#include <stdio.h>

#include "input/open.h"

/* Each NAME_fuzz.c defines this, for libFuzzer or replay.c to call. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A wrong answer is a finding, just as a crash is. */
#define require(condition)                                                              \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)

/* Options that keep every search for a program inside $FUZZ_SYMFS, which must be set. */
struct fl_read_options fuzz_options(void);

/* Open the bytes as @format, or as whatever they look like if it is NULL, and run every view. */
void fuzz_input(const struct fl_format *format, const u8 *data, size_t size,
		const struct fl_read_options *options);

#endif
