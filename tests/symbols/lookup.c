// SPDX-License-Identifier: GPL-2.0
/*
 * lookup PATH SYMFS BUILD_ID SIZE MTIME: names each hexadecimal file offset on standard input, as
 * if a recording had described PATH so. SYMFS and BUILD_ID can be empty.
 */
#include <stdio.h>

#include "base/context.h"
#include "symbols/binary_cache.h"

static void report(struct fl_context *context, enum fl_severity severity, const char *text)
{
	fprintf(stderr, "%s\n", text);
}

int main(int argc, char **argv)
{
	struct fl_context context = { .report = report };
	struct fl_binary_cache cache = { .context = &context };
	struct fl_file file = {};
	char line[32];

	if (argc != 6)
		return 2;
	file.path = fl_intern(&context, argv[1]);
	cache.symfs = argv[2][0] ? argv[2] : NULL;
	for (const char *hex = argv[3]; *hex; hex += 2)
		file.build_id[file.build_id_size++] = strtoul((char[3]){ hex[0], hex[1] }, NULL,
							      16);
	file.size = strtoull(argv[4], NULL, 10);
	file.mtime_sec = strtoll(argv[5], NULL, 10);

	while (fgets(line, sizeof(line), stdin)) {
		struct fl_code code = { 0x1000, &file, strtoull(line, NULL, 16) };
		struct fl_location location = fl_binary_cache_locate(&cache, &code);

		printf("%s\t%lld\t%s\t%u\t%s\n", location.frame.function->name,
		       (s64)location.frame.offset, location.source ?: "", location.line,
		       fl_binary_cache_frame(&cache, &code).function->name);
	}
	fl_binary_cache_deinit(&cache);
	fl_context_deinit(&context);
	return 0;
}
