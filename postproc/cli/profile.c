// SPDX-License-Identifier: GPL-2.0
#include "cli/profile.h"

#include "base/buf.h"
#include "output/export/pprof.h"
#include "output/profile/weight.h"

const char *const fl_split_names[] = { "host", "pid", "tid", NULL };

/* One profile's inputs, or those of the two to be compared. */
struct job {
	struct fl_loaded_profile *loaded;
	size_t count;
	const struct fl_args *args;
};

/* The first input that cannot give the profile, or NULL. */
static const struct fl_recording *lacking(const struct job *job, enum fl_profile_of of)
{
	for (size_t i = 0; i < job->count; i++)
		fl_vec_for_each(reader, &job->loaded[i].inputs.readers)
			if (!fl_profile_possible(&(*reader)->recording, of))
				return &(*reader)->recording;
	return NULL;
}

static enum fl_status explain_lack(const struct fl_recording *recording, enum fl_profile_of of,
				   struct fl_error *err)
{
	static const char *const missing[] = {
		[FL_OF_CPU] = "samples, which come from 'faultline record' or 'perf record -g'",
		[FL_OF_WAITS] = "waits, which come from 'faultline record'",
		[FL_OF_FAULTS] = "faults, which come from 'faultline record'",
		[FL_OF_CALLS] = "calls, which come from 'faultline record --calls' or Intel PT",
		[FL_OF_CALLERS] =
			"user stacks of faults, which come from 'faultline record' unless it is given --stacks none",
	};
	struct fl_buf others = {};

	for (enum fl_profile_of other = 0; other < FL_OF_DEFAULT; other++)
		if (fl_profile_possible(recording, other))
			fl_buf_printf(&others, "%s%s", others.size ? "|" : "; it can give --of ",
				      fl_profile_names[other]);
	fl_fail(err, FL_E_UNSUPPORTED, "%s: this %s input has no %s%s", recording->name,
		recording->format, missing[of], fl_buf_string(&others));
	fl_buf_deinit(&others);
	return FL_E_UNSUPPORTED;
}

static void discard_profiles(const struct job *job)
{
	for (size_t i = 0; i < job->count; i++)
		fl_profile_deinit(&job->loaded[i].profile);
}

static enum fl_status gather(const struct job *job, const struct fl_profile_options *options,
			     struct fl_error *err)
{
	const struct fl_recording *without = lacking(job, options->of);
	enum fl_status status = FL_OK;
	struct fl_unit unit = {};

	if (without)
		return explain_lack(without, options->of, err);
	for (size_t i = 0; i < job->count; i++)
		fl_vec_for_each(reader, &job->loaded[i].inputs.readers)
			status = status ?:
					  fl_unit_include(&unit, &(*reader)->recording, options->of,
							  err);
	for (size_t i = 0; i < job->count; i++) {
		struct fl_profile *profile = &job->loaded[i].profile;

		fl_profile_init(profile, options, &unit);
		status = status ?:
				  fl_inputs_run(&job->loaded[i].inputs, &job->args->filter,
						&profile->sink, err);
		if (fl_calltree_sum(&profile->tree) == ~0ULL)
			fl_warn(options->context,
				"the weights add up to 2^64 or more, so totals are too low");
	}
	if (status)
		discard_profiles(job);
	return status;
}

static bool is_empty(const struct job *job)
{
	for (size_t i = 0; i < job->count; i++)
		if (job->loaded[i].profile.tree.nodes.count > 1)
			return false;
	return true;
}

static enum fl_profile_of default_of(const struct job *job)
{
	static const enum fl_profile_of preferred[] = { FL_OF_CALLS, FL_OF_CPU, FL_OF_FAULTS };

	for (size_t i = 0; i < ARRAY_SIZE(preferred); i++)
		if (!lacking(job, preferred[i]))
			return preferred[i];
	return FL_OF_CPU;
}

static enum fl_status gather_wanted(const struct job *job, const struct fl_profile_options *wanted,
				    struct fl_error *err)
{
	struct fl_profile_options options = *wanted;
	enum fl_status status;

	options.context = job->args->context;
	if (wanted->of == FL_OF_DEFAULT)
		options.of = default_of(job);
	status = gather(job, &options, err);
	/* A short recording can end before its first sample. */
	if (!status && is_empty(job) && wanted->of == FL_OF_DEFAULT && options.of != FL_OF_FAULTS &&
	    !lacking(job, FL_OF_FAULTS)) {
		fl_message("no %s were found, so this is --of faults",
			   fl_profile_things[options.of]);
		discard_profiles(job);
		options.of = FL_OF_FAULTS;
		status = gather(job, &options, err);
	}
	if (!status && is_empty(job))
		fl_warn(options.context, "the profile is empty: no %s %s",
			fl_profile_things[options.of],
			fl_filter_is_empty(&job->args->filter) ? "were recorded" :
								 "pass the filters");
	return status;
}

static enum fl_status load(const struct job *job, enum fl_status opened,
			   const struct fl_profile_options *options, struct fl_error *err)
{
	enum fl_status status = opened ?: gather_wanted(job, options, err);

	for (size_t i = 0; i < job->count; i++) {
		if (status)
			fl_inputs_close(&job->loaded[i].inputs);
		else
			fl_inputs_warn_of_loss(&job->loaded[i].inputs);
	}
	return status;
}

enum fl_status fl_profile_load(struct fl_loaded_profile *loaded, const struct fl_args *args,
			       const struct fl_profile_options *options, struct fl_error *err)
{
	const struct job job = { loaded, 1, args };

	return load(&job, fl_args_open(args, &loaded->inputs, err), options, err);
}

enum fl_status fl_profile_load_pair(struct fl_loaded_profile loaded[2], const struct fl_args *args,
				    const struct fl_profile_options *options, struct fl_error *err)
{
	const struct job job = { loaded, 2, args };
	enum fl_status status = FL_OK;

	for (size_t i = 0; i < job.count; i++) {
		struct fl_args one = *args;

		one.operands = &args->operands[i];
		one.operand_count = 1;
		loaded[i].inputs = (struct fl_inputs){};
		status = status ?: fl_args_open(&one, &loaded[i].inputs, err);
	}
	return load(&job, status, options, err);
}

void fl_profile_unload(struct fl_loaded_profile *loaded)
{
	fl_profile_deinit(&loaded->profile);
	fl_inputs_close(&loaded->inputs);
}

void fl_profile_note_sampling(const struct fl_profile *profile)
{
	struct fl_buf text = {};

	fl_add_sampling(&text, profile);
	/* After the results, where it will be seen. */
	fflush(stdout);
	if (text.size)
		fl_message("%s; 'record --stacks all' takes every one", fl_buf_string(&text));
	fl_buf_deinit(&text);
}

enum fl_status fl_export_pprof(FILE *out, const struct fl_args *args,
			       const struct fl_profile_options *options, struct fl_error *err)
{
	struct fl_loaded_profile loaded;
	enum fl_status status = fl_profile_load(&loaded, args, options, err);
	const struct fl_reader *only;

	if (status)
		return status;
	only = loaded.inputs.readers.count == 1 ? loaded.inputs.readers.items[0] : NULL;
	status = fl_write_pprof(out, &loaded.profile, only ? &only->recording : NULL, err);
	fl_profile_unload(&loaded);
	return status;
}
