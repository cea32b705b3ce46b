// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "cli/cmd_pages.h"
#include "output/pages/pages.h"

#define MAX_SKIPS_NAMED 10

static void warn_of_skips(struct fl_context *context, const struct fl_prefetch *prefetch)
{
	size_t skipped = 0;

	fl_vec_for_each(file, &prefetch->files) {
		if (file->outcome != FL_PREFETCH_READ && skipped++ < MAX_SKIPS_NAMED)
			fl_warn(context, "skipped %s: %s", file->pages->file->path,
				fl_prefetch_problem(file));
	}
	if (skipped > MAX_SKIPS_NAMED)
		fl_warn(context, "skipped %s more; --format csv lists every file",
			fl_format_count(skipped - MAX_SKIPS_NAMED).text);
}

static enum fl_status answer(struct fl_query *query)
{
	struct fl_prefetch prefetch;
	struct fl_page_set set;
	enum fl_status status = fl_query_page_set(query, &set);

	if (!status) {
		fl_prefetch_run(query->args->context, &prefetch, &set);
		warn_of_skips(query->args->context, &prefetch);
		fl_write_prefetch(stdout, query->args->format, &prefetch);
		fl_query_note_if_empty(query, set.files.count);
		fl_prefetch_deinit(&prefetch);
	}
	fl_page_set_deinit(&set);
	return status;
}

static int run(struct fl_args *args)
{
	return fl_query(args, "pages of files", answer);
}

const struct fl_command fl_cmd_prefetch = {
	.name = "prefetch",
	.summary = "Read the pages that a recorded job used into the page cache",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Reads the ranges of 'pages --list' in large, parallel requests, so that the job's "
		"next start finds them cached. It needs neither root nor the module. It opens only "
		"regular files, only for reading, and skips those that have changed or gone. Record "
		"the job with --reads.",
	.examples =
		(const struct fl_example[]){
			{ "Before the job starts again", "faultline prefetch" },
			{ "Only what its first two seconds need", "faultline prefetch --until 2" },
			{ "What became of each file", "faultline prefetch --format csv" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
