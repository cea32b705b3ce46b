// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/inside.h"
#include "analysis/timeline/ranking.h"
#include "cli/query.h"
#include "output/story/story.h"

#define MAX_STEPS 30
#define MAX_CALLS 1000

static bool of_exec, everything;
static u64 rank = 1;
static enum fl_op type = FL_OP_FAULT;

/* In the order of enum fl_op, where "any" takes the place of FL_OP_OTHER. */
static const char *const type_names[] = { "fault",  "exec",   "fork",	  "exit",    "mmap",
					  "munmap", "mremap", "mprotect", "madvise", "brk",
					  "read",   "lookup", "readdir",  "any",     NULL };
#define ANY_TYPE FL_OP_OTHER
_Static_assert(ARRAY_SIZE(type_names) == ANY_TYPE + 2, "each type of operation needs a name");

static enum fl_status tell(struct fl_query *query, struct fl_story *story)
{
	enum fl_table_format format = query->args->format;
	bool whole = everything || format != FL_FORMAT_TEXT;
	enum fl_status status = fl_look_inside(story, whole ? SIZE_MAX : MAX_STEPS, &query->err);

	if (status)
		return status;
	if (!whole)
		fl_story_abridge(story, MAX_STEPS, MAX_CALLS);
	if (format == FL_FORMAT_JSON)
		fl_json_story(&(struct fl_json){ .out = stdout, .wrap_depth = 2 }, NULL, story);
	else if (format == FL_FORMAT_CSV)
		fl_write_story_csv(stdout, story);
	else
		fl_write_story_text(stdout, story, fl_terminal_width(stdout));
	return FL_OK;
}

static const char *reason_for_none(const struct fl_query *query)
{
	u32 content = 0;

	fl_vec_for_each(reader, &query->inputs.readers)
		content |= (*reader)->recording.content;
	if (type == FL_OP_FAULT || type == FL_OP_EXEC || type == ANY_TYPE)
		return "";
	if (!(content & FL_HAS_OPERATIONS))
		return "; this recording has only faults and execs";
	return BIT(type) & FL_READ_OPS && !(content & FL_HAS_READS) ? "; record with --reads" : "";
}

static enum fl_status find(struct fl_query *query, struct fl_ranking *ranking)
{
	enum fl_status status = fl_query_run(query, &ranking->sink);
	bool again = false;

	status = status ?: fl_ranking_choose(ranking, &again, &query->err);
	if (!status && again)
		status = fl_query_run(query, &ranking->sink);
	if (status || ranking->found)
		return status;
	return fl_fail(&query->err, FL_E_UNSUPPORTED, "there is no %s %llu: %llu %s%s",
		       type == ANY_TYPE ? "operation" : fl_op_name(type), rank, ranking->timed,
		       fl_filter_is_empty(&query->args->filter) ? "were timed in all" :
								  "match the filters",
		       ranking->count ? "" : reason_for_none(query));
}

static enum fl_status explain(struct fl_query *query)
{
	struct fl_ranking ranking;
	struct fl_story story;
	enum fl_status status;

	fl_ranking_init(&ranking, type == ANY_TYPE ? FL_ALL_OPS : BIT(type), rank);
	status = find(query, &ranking);
	if (!status) {
		fl_ranking_story(&ranking, &story);
		status = tell(query, &story);
		fl_story_deinit(&story);
	}
	fl_ranking_deinit(&ranking);
	return status;
}

static int run(struct fl_args *args)
{
	if (args->operand_count && fl_read_number(args->operands[0], &rank)) {
		args->operands++;
		args->operand_count--;
	} else {
		rank = 1;
	}
	if (!rank)
		return fl_usage_error("the slowest is number 1");
	if (of_exec && type != FL_OP_FAULT && type != FL_OP_EXEC)
		return fl_usage_error("give --exec or --op, not both");
	if (of_exec)
		type = FL_OP_EXEC;
	return fl_query(args, "operations", explain);
}

const struct fl_command fl_cmd_explain = {
	.name = "explain",
	.summary = "The story of one slow fault, exec or other operation",
	.usage = "[N] [--exec | --op TYPE] [OPTIONS] [FILE...]",
	.description =
		"Tells the Nth slowest fault (by default the slowest): whose code made it, why the "
		"page was missing and who had freed it, each attempt, each wait with its stack and "
		"waker, and how it compares with others of its kind. With a PT trace, or a dump from "
		"'record --calls', it also prints the calls that ran inside it. N counts among those "
		"that pass the filters.",
	.options =
		(const struct fl_option[]){
			{ "exec", 0, NULL, fl_parse_flag, &of_exec, "explain an exec instead" },
			{ "op", 0, "TYPE", fl_parse_choice, &type,
			  "explain an operation of this type instead", type_names },
			{ "all", 0, NULL, fl_parse_flag, &everything,
			  "show every step and call, however many" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "The slowest fault", "faultline explain" },
			{ "The third slowest first touch", "faultline explain 3 --kind anon" },
			{ "The slowest exec", "faultline explain --exec" },
			{ "The slowest fork", "faultline explain --op fork" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
