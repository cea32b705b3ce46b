// SPDX-License-Identifier: GPL-2.0
#include "model/run.h"

#include "base/text.h"
#include "model/feed.h"
#include "model/scope.h"

#define EVENTS_PER_PROGRESS (1 << 18)

static enum fl_status check_filter(const struct fl_recording *recording,
				   const struct fl_filter *filter, struct fl_error *err)
{
	const struct {
		bool used;
		const char *option;
		u32 content;
		const char *things;
	} newer[] = {
		{ filter->whys, "--why", FL_HAS_CAUSES, "causes" },
		{ filter->modes, "--mode", FL_HAS_FAULTS, "faults" },
		{ filter->caller, "--caller", FL_HAS_FAULTS, "callers" },
		{ filter->cgroup, "--cgroup", FL_HAS_CGROUPS, "cgroups" },
		{ filter->during, "--during", FL_HAS_MARKS, "marks" },
	};

	if ((filter->kinds || filter->file) && !(recording->content & FL_HAS_FAULTS))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: --kind and --file select faults, and %s input has none",
			       recording->name, recording->format);
	if (fl_filter_selects_time(filter) && !(recording->content & (FL_HAS_TIME | FL_HAS_FAULTS)))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: --from and --until need times, and this %s input has none",
			       recording->name, recording->format);
	for (size_t i = 0; i < ARRAY_SIZE(newer); i++)
		if (newer[i].used && !(recording->content & newer[i].content))
			return fl_fail(err, FL_E_UNSUPPORTED,
				       "%s: %s needs %s, and this %s input has none%s",
				       recording->name, newer[i].option, newer[i].things,
				       recording->format,
				       recording->content & FL_HAS_FAULTS ?
					       "; record it again with `faultline record`" :
					       "");
	return FL_OK;
}

/* Whether the sink's answer depends on nothing outside the filter's range of time. */
static bool can_skip(const struct fl_filter *filter, const struct fl_sink *sink)
{
	return sink->needs_no_history && !sink->charge_stacks && !sink->find_causes &&
	       !filter->whys && !filter->caller && !filter->during;
}

static enum fl_status feed(struct fl_model *model, struct fl_reader *reader,
			   const struct fl_demand *demand, struct fl_error *err)
{
	const struct fl_recording *recording = &reader->recording;
	enum fl_status status = reader->ops->start(reader, demand, err);
	const struct fl_event *event;

	for (u64 count = 1; !status && !(status = reader->ops->next(reader, &event, err));
	     count++) {
		fl_model_feed(model, event);
		if (unlikely(count % EVENTS_PER_PROGRESS == 0))
			fl_progress(recording->context, "%s: %s events read", recording->name,
				    fl_format_count(count).text);
	}
	fl_progress_clear(recording->context);
	return status == FL_END ? FL_OK : status;
}

enum fl_status fl_model_run(struct fl_reader *reader, const struct fl_filter *filter,
			    struct fl_sink *sink, struct fl_error *err)
{
	static const struct fl_filter everything;
	struct fl_demand demand = { .exhaustive = sink->event && !sink->event_types };
	struct fl_scope scope = {};
	struct fl_window range;
	struct fl_model *model;
	enum fl_status status;

	filter = filter ?: &everything;
	status = check_filter(&reader->recording, filter, err);
	if (status)
		return status;
	model = fl_model_begin(&reader->recording, filter, sink);
	demand.types = fl_model_types(model);
	if (fl_filter_selects_time(filter)) {
		range = (struct fl_window){ filter->from_ns, filter->until_ns ?: FL_UNKNOWN };
		demand.windows = &range;
		demand.window_count = 1;
		if (can_skip(filter, sink))
			demand.range = range;
	}
	if (fl_model_scoped_types(model)) {
		status = fl_scope_collect(&scope, reader, filter, fl_model_scoped_types(model),
					  err);
		fl_model_limit(model, &scope);
		/* A list that is empty must still not be NULL, which would ask for everything. */
		demand.windows = scope.all.items ?: &range;
		demand.window_count = scope.all.count;
	}
	if (!status)
		status = feed(model, reader, &demand, err);
	fl_model_end(model);
	fl_scope_deinit(&scope);
	return status;
}
