// SPDX-License-Identifier: GPL-2.0
#include "output/value.h"

#include "output/cgroup_name.h"
#include "output/digits.h"

/* A table has room for only so many. */
#define MAIN_PHASES 2

void fl_add_main_phases(struct fl_buf *out, const u64 ns[FL_PHASE_COUNT], int how_many)
{
	u64 total_ns = 0;
	u32 shown = 0;

	for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
		total_ns += ns[phase];
	while (how_many--) {
		int top = -1;

		for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
			if (!(shown & BIT(phase)) && ns[phase] > (top < 0 ? 0 : ns[top]))
				top = phase;
		if (top < 0 || ns[top] < total_ns / 100)
			return;
		fl_buf_printf(out, "%s%s %.0f%%", shown ? ", " : "", fl_phase_name(top),
			      fl_percent_of(ns[top], total_ns));
		shown |= BIT(top);
	}
}

static void add_names(struct fl_buf *out, enum fl_type type, struct fl_value value)
{
	for (u32 i = 0; i < value.count; i++) {
		if (i)
			fl_buf_add_byte(out, type == FL_TYPE_WORDS ? ' ' : ';');
		if (type == FL_TYPE_WORDS)
			fl_add_shell_word(out, value.names[i]);
		else
			fl_buf_add_string(out, value.names[i]);
	}
}

void fl_add_value(struct fl_buf *out, enum fl_type type, struct fl_value value)
{
	if (!value.known) {
		fl_buf_add_byte(out, '-');
		return;
	}
	switch (type) {
	case FL_TYPE_TEXT:
		fl_buf_add_string(out, value.text);
		break;
	case FL_TYPE_CGROUP:
		fl_add_short_cgroup(out, value.text);
		break;
	case FL_TYPE_BOOL:
		fl_buf_add_string(out, value.number ? "yes" : "no");
		break;
	case FL_TYPE_INTEGER:
		fl_add_signed(out, value.integer);
		break;
	case FL_TYPE_RESULT:
		fl_buf_add_string(out, fl_format_result((s32)value.integer, false).text);
		break;
	case FL_TYPE_COUNT:
		fl_buf_add_string(out, fl_format_count(value.number).text);
		break;
	case FL_TYPE_SIZE:
		fl_buf_add_string(out, fl_format_size(value.number).text);
		break;
	case FL_TYPE_DURATION:
		fl_buf_add_string(out, fl_format_duration(value.number).text);
		break;
	case FL_TYPE_TIME:
		fl_buf_printf(out, "%llu.%06llu", value.number / FL_NS_PER_SEC,
			      value.number % FL_NS_PER_SEC / 1000);
		break;
	case FL_TYPE_OFFSET:
	case FL_TYPE_ADDRESS:
		fl_add_hex(out, value.number);
		break;
	case FL_TYPE_PERCENT:
		fl_buf_printf(out, "%.1f%%", value.real);
		break;
	case FL_TYPE_STACK:
	case FL_TYPE_WORDS:
		add_names(out, type, value);
		break;
	case FL_TYPE_PHASES:
		fl_add_main_phases(out, value.phase_ns, MAIN_PHASES);
		break;
	}
}

bool fl_type_is_number(enum fl_type type)
{
	return !fl_type_is_text(type) && !fl_type_is_list(type) && type != FL_TYPE_BOOL &&
	       type != FL_TYPE_RESULT && type != FL_TYPE_PHASES;
}

void fl_json_value(struct fl_json *json, const char *key, enum fl_type type, struct fl_value value)
{
	struct fl_short_text digits;

	if (!value.known) {
		fl_json_null(json, key);
		return;
	}
	switch (type) {
	case FL_TYPE_TEXT:
	case FL_TYPE_CGROUP:
		fl_json_string(json, key, value.text);
		break;
	case FL_TYPE_BOOL:
		fl_json_bool(json, key, value.number);
		break;
	case FL_TYPE_INTEGER:
	case FL_TYPE_RESULT:
		fl_json_int(json, key, value.integer);
		break;
	case FL_TYPE_COUNT:
	case FL_TYPE_SIZE:
	case FL_TYPE_DURATION:
	case FL_TYPE_TIME:
	case FL_TYPE_OFFSET:
		fl_json_uint(json, key, value.number);
		break;
	case FL_TYPE_ADDRESS:
		fl_json_address(json, key, value.number);
		break;
	case FL_TYPE_PERCENT:
		snprintf(digits.text, sizeof(digits.text), FL_PERCENT_FORMAT, value.real);
		fl_json_literal(json, key, digits.text);
		break;
	case FL_TYPE_STACK:
	case FL_TYPE_WORDS:
		fl_json_begin_array(json, key);
		for (u32 i = 0; i < value.count; i++)
			fl_json_string(json, NULL, value.names[i]);
		fl_json_end_array(json);
		break;
	case FL_TYPE_PHASES:
		fl_json_begin_object(json, key);
		for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
			if (value.reached & BIT(phase))
				fl_json_uint(json, fl_phase_name(phase), value.phase_ns[phase]);
		fl_json_end_object(json);
		break;
	}
}

void fl_json_fields(struct fl_json *json, const struct fl_field *const *tables,
		    struct fl_subject *subject)
{
	fl_for_each_field(field, tables) {
		if (!(field->flags & FL_FOR_PEOPLE))
			fl_json_value(json, field->key, field->type, field->get(subject));
	}
}
