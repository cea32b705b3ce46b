// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"
#include "output/story/story.h"

#define MAX_STEPS 30
#define MAX_CALLS 1000

static bool of_exec, everything;
static u64 rank = 1;

static enum fl_status tell(struct fl_query *query, const struct fl_summary *summary)
{
	struct fl_story story;
	enum fl_status status;

	if (of_exec)
		fl_story_init_exec(&story, summary, rank - 1);
	else
		fl_story_init_fault(&story, summary, rank - 1);
	status = fl_story_look_inside(&story, &query->err);
	if (!status && query->args->format == FL_FORMAT_JSON) {
		fl_write_story_json(stdout, &story);
	} else if (!status && query->args->format == FL_FORMAT_CSV) {
		fl_write_story_csv(stdout, &story);
	} else if (!status) {
		if (!everything)
			fl_story_abridge(&story, MAX_STEPS, MAX_CALLS);
		fl_write_story_text(stdout, &story);
	}
	fl_story_deinit(&story);
	return status;
}

static enum fl_status explain(struct fl_query *query)
{
	const char *thing = of_exec ? "exec" : "fault";
	struct fl_summary summary;
	struct fl_slowest *slowest = of_exec ? &summary.slowest_execs : &summary.slowest_faults;
	enum fl_status status;

	fl_summary_init(&summary, 0);
	slowest->limit = rank;
	status = fl_query_run(query, &summary.sink);
	fl_summary_finish(&summary);
	if (!status && fl_slowest_count(slowest) < rank)
		status = fl_fail(&query->err, FL_E_UNSUPPORTED, "there is no %s %llu: %zu %s",
				 thing, rank, fl_slowest_count(slowest),
				 fl_filter_is_empty(&query->args->filter) ? "were timed in all" :
									    "match the filters");
	if (!status)
		status = tell(query, &summary);
	fl_summary_deinit(&summary);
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
	return fl_query(args, of_exec ? "execs" : "faults", explain);
}

const struct fl_command fl_cmd_explain = {
	.name = "explain",
	.summary = "The story of one slow fault or exec",
	.usage = "[N] [--exec] [OPTIONS] [FILE...]",
	.description =
		"Tells the Nth slowest fault (by default the slowest): who made it, where, on which "
		"file, each attempt, each wait with its stack and waker, and how it compares with "
		"others of its kind. With a PT trace, or a dump from 'record --calls', it also prints "
		"the calls that ran inside it. N counts among those that pass the filters.",
	.options =
		(const struct fl_option[]){
			{ "exec", 0, NULL, fl_parse_flag, &of_exec, "explain an exec instead" },
			{ "all", 0, NULL, fl_parse_flag, &everything,
			  "show every step and call, however many" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "The slowest fault", "faultline explain" },
			{ "The third slowest first touch", "faultline explain 3 --kind anon" },
			{ "The slowest exec", "faultline explain --exec" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
