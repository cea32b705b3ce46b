// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/temporary.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "record/child.h"
#include "record/known_job.h"
#include "record/module.h"
#include "record/record.h"

#define PAGE 4096

static struct fl_record_options options = {
	FL_RECORD_DEFAULTS,
	.target.command = fl_known_job_command,
	.no_pack = true,
	.quiet = true,
};

static const struct fl_option own_options[] = {
	{ "hook", 0, "HOOK", fl_parse_choice, &options.hook, "the hook to test", fl_hook_names },
	{},
};

/* What the dump says of the job. */
struct seen {
	struct fl_sink sink;
	struct fl_job_report job;
	u8 anon[FL_JOB_PAGES], cow[FL_JOB_PAGES], shmem[FL_JOB_PAGES];
	u64 faults; /* on those pages, of any kind */
	u64 execs, failed_execs;
};

static void count_fault(struct seen *seen, const struct fl_operation *fault)
{
	u64 private_page = (fault->event->fault.address - seen->job.read_then_written) / PAGE;
	u64 shared_page = (fault->event->fault.address - seen->job.shared) / PAGE;
	enum fl_kind kind = fault->event->fault.kind;

	/* NUMA balancing adds faults when it likes. */
	if (fault->origin.task->pid != seen->job.pid || kind == FL_KIND_NUMA)
		return;
	seen->faults += private_page < FL_JOB_PAGES || shared_page < FL_JOB_PAGES;
	if (private_page < FL_JOB_PAGES) {
		seen->anon[private_page] += kind == FL_KIND_ANON;
		seen->cow[private_page] += kind == FL_KIND_COW;
	} else if (shared_page < FL_JOB_PAGES) {
		seen->shmem[shared_page] += kind == FL_KIND_SHMEM &&
					    fault->event->fault.offset == shared_page * PAGE;
	}
}

static void count_exec(struct seen *seen, const struct fl_operation *exec)
{
	const struct fl_op_event *event = exec->event;

	seen->execs += !event->result && exec->origin.task->ppid == seen->job.pid;
	seen->failed_execs += event->result == -ENOENT && event->exec.path &&
			      !strcmp(event->exec.path, FL_JOB_MISSING_PROGRAM);
}

static void on_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	struct seen *seen = container_of(sink, struct seen, sink);

	(op->event->type == FL_OP_FAULT ? count_fault : count_exec)(seen, op);
}

static u64 pages_seen_once(const u8 counts[FL_JOB_PAGES])
{
	u64 pages = 0;

	for (int i = 0; i < FL_JOB_PAGES; i++)
		pages += counts[i] == 1;
	return pages;
}

static bool print_checks(const struct seen *seen, const struct fl_recording *recording)
{
	static const struct fl_column columns[] = {
		{ "check", "CHECK", 0 },
		{ "expected", "EXPECTED", 0 },
		{ "seen", "SEEN", 0 },
		{ "result", "RESULT", 0 },
	};
	const struct {
		const char *name;
		u64 expected, seen;
	} checks[] = {
		{ "pages with one anon fault", FL_JOB_PAGES, pages_seen_once(seen->anon) },
		{ "pages with one cow fault", FL_JOB_PAGES, pages_seen_once(seen->cow) },
		{ "pages with one shmem fault, at its offset", FL_JOB_PAGES,
		  pages_seen_once(seen->shmem) },
		{ "faults, against the kernel's count", seen->job.kernel_count, seen->faults },
		{ "execs", FL_JOB_EXECS, seen->execs },
		{ "execs that failed with ENOENT", 1, seen->failed_execs },
		{ "events lost", 0, recording->lost_events },
	};
	struct fl_table *table = fl_table_create(stdout, FL_FORMAT_TEXT, columns,
						 ARRAY_SIZE(columns));
	bool passed = true;

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		bool right = checks[i].seen == checks[i].expected;

		fl_table_text(table, checks[i].name);
		fl_table_count(table, checks[i].expected);
		fl_table_count(table, checks[i].seen);
		fl_table_text(table, right ? "ok" : "FAILED");
		fl_table_end_row(table);
		passed &= right;
	}
	fl_table_finish(table);
	return passed;
}

static const char *machine_note(void)
{
#ifdef __x86_64__
	unsigned int leaf, vendor[3], unused;

	__cpuid(1, leaf, unused, vendor[0], unused);
	if (!(vendor[0] & BIT(31)))
		return "";
	__cpuid(0x40000000, leaf, vendor[0], vendor[1], vendor[2]);
	return memcmp(vendor, "TCGTCGTCGTCG", sizeof(vendor)) ?
		       "This is a virtual machine.\n" :
		       "This machine is emulated, so these are no processor's times.\n";
#else
	return "";
#endif
}

static void print_cost(const struct fl_recording *recording, double untraced_ns, double traced_ns)
{
	printf("\nLinux %s, %s hook, %s clock\n", recording->kernel, recording->hook,
	       recording->clock);
	printf("A fault takes %.0f ns untraced and %.0f ns recorded: recording costs %.0f ns (%.1f%%).\n",
	       untraced_ns, traced_ns, traced_ns - untraced_ns,
	       100 * (traced_ns - untraced_ns) / untraced_ns);
	fputs(machine_note(), stdout);
}

static enum fl_status run_untraced(int reports, struct fl_job_report *job, struct fl_error *err)
{
	struct fl_child child = {};
	enum fl_status status = fl_child_fork(&child, fl_known_job_command, NULL, err);

	if (status)
		return status;
	fl_child_run(&child);
	fl_child_reap(&child);
	status = fl_child_check(&child, err);
	return status ?: fl_known_job_report(reports, job, err);
}

/* The untraced job runs on both sides of the traced one, in case the CPU's speed drifts. */
static enum fl_status test(struct fl_context *context, const char *dump, bool *passed,
			   struct fl_error *err)
{
	struct seen seen = { .sink = { .operation = on_operation,
				       .ops = BIT(FL_OP_FAULT) | BIT(FL_OP_EXEC) } };
	const struct fl_read_options read_options = {};
	struct fl_job_report before, after;
	struct fl_inputs inputs = {};
	int reports, exit_status;
	enum fl_status status = fl_known_job_prepare(&reports, err);

	if (status)
		return status;
	options.output = dump;
	status = run_untraced(reports, &before, err);
	status = status ?: fl_record(context, &options, &exit_status, err);
	status = status ?: fl_known_job_report(reports, &seen.job, err);
	status = status ?: run_untraced(reports, &after, err);
	status = status ?: fl_inputs_open(context, &inputs, &dump, 1, &read_options, err);
	status = status ?: fl_inputs_run(&inputs, NULL, &seen.sink, err);
	if (!status) {
		const struct fl_recording *recording = &inputs.readers.items[0]->recording;

		*passed = print_checks(&seen, recording);
		print_cost(recording, (before.ns_per_fault + after.ns_per_fault) / 2,
			   seen.job.ns_per_fault);
	}
	fl_inputs_close(&inputs);
	close(reports);
	return status;
}

static int run(struct fl_args *args)
{
	enum fl_status status;
	struct fl_error err;
	bool passed = false;
	char *beside, *dump;
	int fd;

	fl_known_job_run_if_asked();
	if (args->operand_count)
		return fl_usage_error("selftest takes no file");
	if (fl_check_root(&err))
		return fl_exit_status(FL_E_SYSTEM, &err);
	beside = fl_asprintf("%s/", fl_temporary_directory());
	fd = fl_temporary_beside(args->context, beside, &dump);
	if (fd < 0) {
		status = fl_fail_errno(&err, "cannot write in %s", beside);
	} else {
		close(fd);
		status = test(args->context, dump, &passed, &err);
		unlink(dump);
	}
	fl_temporary_release(args->context, dump);
	free(beside);
	return status ? fl_exit_status(status, &err) : passed ? FL_EXIT_OK : FL_EXIT_FAILED;
}

const struct fl_command fl_cmd_selftest = {
	.name = "selftest",
	.summary = "Check recording on this machine, and measure its cost",
	.usage = "[OPTIONS]",
	.description =
		"Records a job whose faults and execs are known, and checks that each is seen "
		"exactly once; it exits with status 1 if not. It also times the job's faults with "
		"and without recording. It needs root, and a machine that is otherwise quiet.",
	.options = own_options,
	.examples =
		(const struct fl_example[]){
			{ "Before trusting a new machine or kernel", "faultline selftest" },
			{},
		},
	.run = run,
};
