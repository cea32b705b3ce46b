// SPDX-License-Identifier: GPL-2.0
#include "cli/cmd_pages.h"
#include "output/pages/pages.h"

static int by = FL_NOT_CHOSEN;
static bool list;
static u64 top;

enum fl_status fl_query_page_set(struct fl_query *query, struct fl_page_set *set)
{
	enum fl_status status;

	fl_page_set_init(set, query->inputs.readers.items, query->inputs.readers.count);
	status = fl_query_run(query, &set->sink);
	if (status)
		return status;
	fl_page_set_finish(set);
	fl_vec_for_each(reader, &query->inputs.readers) {
		if ((*reader)->recording.content & FL_HAS_READS)
			continue;
		fl_notice(query->args->context,
			  "%s: recorded without --reads, so what the job used through read() is "
			  "missing",
			  (*reader)->recording.name);
		break;
	}
	return FL_OK;
}

static enum fl_status answer(struct fl_query *query)
{
	struct fl_page_set set;
	enum fl_status status = fl_query_page_set(query, &set);

	if (!status) {
		if (list)
			fl_write_page_ranges(stdout, query->args->format, &set, top);
		else
			fl_write_file_pages(stdout, query->args->format, &set, top);
		fl_query_note_if_empty(query, set.files.count);
	}
	fl_page_set_deinit(&set);
	return status;
}

static int run(struct fl_args *args)
{
	if (list && by != FL_NOT_CHOSEN)
		return fl_usage_error("choose one of --by and --list");
	return fl_query(args, "pages of files", answer);
}

const struct fl_command fl_cmd_pages = {
	.name = "pages",
	.summary = "What was touched of each file, and what was read from disk",
	.usage = "[--by file | --list] [OPTIONS] [FILE...]",
	.description =
		"A page is touched if it faulted or, in a dump from 'record --reads', if read() asked "
		"for it. Fault-around maps up to 64 KiB for one fault, so a mapped file's use is known "
		"only that closely. With several dumps, it shows how much all of them touched.",
	.options =
		(const struct fl_option[]){
			{ "by", 0, "KEY", fl_parse_choice, &by, "what to group by (default: file)",
			  (const char *const[]){ "file", NULL } },
			{ "list", 0, NULL, fl_parse_flag, &list,
			  "the ranges that prefetch reads, in order of first use" },
			{ "top", 0, "N", fl_parse_positive, &top, "only the first N rows" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "Which files were read in vain", "faultline pages --top 10" },
			{ "The ranges, for a script", "faultline pages --list --format csv" },
			{ "Whether two runs use the same pages",
			  "faultline pages old.data new.data" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
