// SPDX-License-Identifier: GPL-2.0
#include "output/table/recording.h"

#include <time.h>

#include "output/prose.h"

/* Either @text or @number is known, or neither. */
struct fact {
	const char *key;
	const char *text;
	u64 number;
};

struct facts {
	FL_VEC(struct fact) list;
	char started[32];
};

static void add_text(struct facts *facts, const char *key, const char *text)
{
	*fl_vec_push(&facts->list) = (struct fact){ key, text, FL_UNKNOWN };
}

static void add_number(struct facts *facts, const char *key, u64 number)
{
	*fl_vec_push(&facts->list) = (struct fact){ key, NULL, number };
}

static void add_recording(struct facts *facts, const struct fl_recording *recording)
{
	time_t seconds = recording->start_realtime_ns / FL_NS_PER_SEC;
	struct tm date;
	bool dated = seconds && gmtime_r(&seconds, &date) &&
		     strftime(facts->started, sizeof(facts->started), "%FT%TZ", &date);

	add_text(facts, "format", recording->format);
	add_text(facts, "host", recording->host);
	add_text(facts, "kernel", recording->kernel);
	add_text(facts, "command", recording->command);
	add_text(facts, "started", dated ? facts->started : NULL);
	add_number(facts, "duration_ns", recording->duration_ns);
	add_number(facts, "cpus", recording->cpu_count ?: FL_UNKNOWN);
	add_text(facts, "hook", recording->hook);
	add_text(facts, "hook_note", recording->hook_note);
	add_text(facts, "clock", recording->clock);
	add_text(facts, "clock_note", recording->clock_note);
	add_text(facts, "trigger", recording->trigger);
	add_number(facts, "sample_hz", recording->sample_hz ?: FL_UNKNOWN);
	add_number(facts, "lost_events", recording->lost_events);
	if (recording->content & FL_HAS_FAULTS) {
		add_number(facts, "overwritten_events", recording->overwritten_events);
		add_number(facts, "untraced_tasks", recording->untraced_tasks);
		add_number(facts, "unnamed_files", recording->unnamed_files);
	}
	add_number(facts, "damage", recording->damage);
	add_text(facts, "first_damage", recording->damage ? recording->first_damage.text : NULL);
	add_number(facts, "dropped_events", recording->dropped_events);
	if (!(recording->content & FL_HAS_FAULTS))
		return;
	add_number(facts, "missed_events", recording->missed_events);
	add_number(facts, "overlong_paths", recording->overlong_paths);
	add_text(facts, "silenced", recording->silenced);
	add_text(facts, "stacks",
		 recording->content & FL_HAS_ALL_STACKS	 ? "all" :
		 recording->content & FL_HAS_USER_STACKS ? "auto" :
							   "none");
}

static void add_events(struct facts *facts, const struct fl_check *check)
{
	for (int type = 0; type < FL_EVENT_TYPE_COUNT; type++)
		if (check->events[type])
			add_number(facts, fl_event_type_name(type), check->events[type]);
}

static void add_counters(struct facts *facts, const struct fl_recording *recording)
{
	for (size_t i = 0; i < recording->counter_count; i++)
		add_number(facts, recording->counters[i].name, recording->counters[i].value);
}

/* These three write the facts, and forget them. */
static void flush_json(struct facts *facts, struct fl_json *json)
{
	fl_vec_for_each(fact, &facts->list) {
		if (fact->text)
			fl_json_string(json, fact->key, fact->text);
		else
			fl_json_uint(json, fact->key, fact->number);
	}
	facts->list.count = 0;
}

static void flush_text(struct facts *facts, FILE *out, const char *heading)
{
	if (heading && facts->list.count)
		fl_print_line(out, FL_PLAIN, "  %s", heading);
	fl_vec_for_each(fact, &facts->list)
		if (fact->text || fact->number != FL_UNKNOWN)
			fl_print_line(out, FL_PLAIN, heading ? "    %-22s %s" : "  %-24s %s",
				      fact->key, fact->text ?: fl_format_count(fact->number).text);
	facts->list.count = 0;
}

static void flush_csv(struct facts *facts, struct fl_table *table, const char *input,
		      const char *section)
{
	fl_vec_for_each(fact, &facts->list) {
		fl_table_text(table, input);
		fl_table_text(table, section);
		fl_table_text(table, fact->key);
		if (fact->text)
			fl_table_text(table, fact->text);
		else
			fl_table_count(table, fact->number);
		fl_table_end_row(table);
	}
	facts->list.count = 0;
}

void fl_json_recording(struct fl_json *json, const struct fl_recording *recording)
{
	struct facts facts = {};

	add_text(&facts, "input", recording->name);
	add_recording(&facts, recording);
	flush_json(&facts, json);
	fl_json_begin_object(json, "counters");
	add_counters(&facts, recording);
	flush_json(&facts, json);
	fl_json_end_object(json);
	fl_vec_deinit(&facts.list);
}

static void write_json(FILE *out, const struct fl_check *checks, size_t count)
{
	struct fl_json json = { .out = out, .wrap_depth = 2 };
	struct facts facts = {};

	fl_json_begin_array(&json, NULL);
	for (size_t i = 0; i < count; i++) {
		fl_json_begin_object(&json, NULL);
		fl_json_bool(&json, "whole", !checks[i].recording->damage);
		fl_json_recording(&json, checks[i].recording);
		fl_json_begin_object(&json, "events");
		add_events(&facts, &checks[i]);
		flush_json(&facts, &json);
		fl_json_end_object(&json);
		fl_json_end_object(&json);
	}
	fl_json_end_array(&json);
	fl_vec_deinit(&facts.list);
}

static void write_csv(FILE *out, const struct fl_check *checks, size_t count)
{
	static const struct fl_column columns[] = {
		{ "input", NULL, 0 },
		{ "section", NULL, 0 },
		{ "name", NULL, 0 },
		{ "value", NULL, 0 },
	};
	struct fl_table *table = fl_table_create(out, FL_FORMAT_CSV, columns, ARRAY_SIZE(columns));
	struct facts facts = {};

	for (size_t i = 0; i < count; i++) {
		const struct fl_recording *recording = checks[i].recording;

		add_recording(&facts, recording);
		flush_csv(&facts, table, recording->name, "recording");
		add_events(&facts, &checks[i]);
		flush_csv(&facts, table, recording->name, "events");
		add_counters(&facts, recording);
		flush_csv(&facts, table, recording->name, "counters");
	}
	fl_table_finish(table);
	fl_vec_deinit(&facts.list);
}

static void write_text(FILE *out, const struct fl_check *check)
{
	const struct fl_recording *recording = check->recording;
	struct facts facts = {};

	fl_print_line(out, recording->damage ? FL_RED : FL_BOLD, "%s: %s", recording->name,
		      recording->damage ? "DAMAGED" : "whole");
	add_recording(&facts, recording);
	flush_text(&facts, out, NULL);
	add_events(&facts, check);
	flush_text(&facts, out, "events");
	add_counters(&facts, recording);
	flush_text(&facts, out, "counters");
	fl_vec_deinit(&facts.list);
}

void fl_write_checks(FILE *out, enum fl_table_format format, const struct fl_check *checks,
		     size_t count)
{
	if (format == FL_FORMAT_JSON)
		write_json(out, checks, count);
	else if (format == FL_FORMAT_CSV)
		write_csv(out, checks, count);
	else
		for (size_t i = 0; i < count; i++)
			write_text(out, &checks[i]);
}
