// SPDX-License-Identifier: GPL-2.0
/* The parsers that options.h offers for options' values. */
#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/buf.h"
#include "cli/options.h"

struct unit {
	const char *suffix;
	u64 scale;
};

/* Returns what follows the digits, or NULL if there are none or too many. */
static const char *read_digits(const char *text, u64 *value)
{
	if (!isdigit((u8)*text))
		return NULL;
	for (*value = 0; isdigit((u8)*text); text++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return NULL;
	return text;
}

/* In integers, so that a time copied from our output selects exactly that nanosecond. */
static bool read_scaled(const char *text, const struct unit *units, u64 *value)
{
	unsigned __int128 fraction = 0, denominator = 1;
	u64 whole = 0;

	if (text[0] != '.' || !isdigit((u8)text[1]))
		text = read_digits(text, &whole);
	if (!text)
		return false;
	if (*text == '.') {
		for (text++; isdigit((u8)*text); text++) {
			if (denominator > UINT64_MAX)
				continue;
			fraction = fraction * 10 + (*text - '0');
			denominator *= 10;
		}
	}
	text += *text == ' ';
	while (units->suffix && strcasecmp(text, units->suffix) != 0)
		units++;
	return units->scale && !__builtin_mul_overflow(whole, units->scale, value) &&
	       !__builtin_add_overflow(*value, fraction * units->scale / denominator, value);
}

bool fl_read_number(const char *text, u64 *value)
{
	text = read_digits(text, value);
	return text && !*text;
}

bool fl_read_duration(const char *text, u64 bare_unit_ns, u64 *ns)
{
	const struct unit units[] = {
		{ "", strcmp(text, "0") ? bare_unit_ns : 1 },
		{ "ns", 1 },
		{ "us", 1000 },
		{ "\u00b5s", 1000 },
		{ "ms", 1000000 },
		{ "s", FL_NS_PER_SEC },
		{ "m", 60 * FL_NS_PER_SEC },
		{ "h", 3600 * FL_NS_PER_SEC },
		{},
	};

	return read_scaled(text, units, ns);
}

enum fl_status fl_parse_flag(const struct fl_option *option, const char *text, struct fl_error *err)
{
	*(bool *)option->target = true;
	return FL_OK;
}

enum fl_status fl_parse_string(const struct fl_option *option, const char *text,
			       struct fl_error *err)
{
	*(const char **)option->target = text;
	return FL_OK;
}

enum fl_status fl_parse_strings(const struct fl_option *option, const char *text,
				struct fl_error *err)
{
	struct fl_strings *strings = option->target;

	*fl_vec_push(strings) = text;
	return FL_OK;
}

enum fl_status fl_parse_choice(const struct fl_option *option, const char *text,
			       struct fl_error *err)
{
	struct fl_buf valid = {};

	for (int i = 0; option->choices[i]; i++) {
		if (!strcmp(text, option->choices[i])) {
			*(int *)option->target = i;
			return FL_OK;
		}
	}
	for (int i = 0; option->choices[i]; i++)
		fl_buf_printf(&valid, "%s%s", i ? ", " : "", option->choices[i]);
	fl_fail(err, FL_E_USAGE, "'%s' is not one of %s", text, fl_buf_string(&valid));
	fl_buf_deinit(&valid);
	return FL_E_USAGE;
}

enum fl_status fl_parse_number(const struct fl_option *option, const char *text,
			       struct fl_error *err)
{
	if (!fl_read_number(text, option->target))
		return fl_fail(err, FL_E_USAGE, "'%s' is not a whole number", text);
	return FL_OK;
}

enum fl_status fl_parse_positive(const struct fl_option *option, const char *text,
				 struct fl_error *err)
{
	if (!fl_read_number(text, option->target) || !*(u64 *)option->target)
		return fl_fail(err, FL_E_USAGE, "'%s' is not a whole number above 0", text);
	return FL_OK;
}

enum fl_status fl_parse_size(const struct fl_option *option, const char *text, struct fl_error *err)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "B", 1 },	       { "K", BIT(10) },   { "KB", BIT(10) },
		{ "KiB", BIT(10) }, { "M", BIT(20) },  { "MB", BIT(20) },  { "MiB", BIT(20) },
		{ "G", BIT(30) },   { "GB", BIT(30) }, { "GiB", BIT(30) }, {},
	};

	if (!read_scaled(text, units, option->target))
		return fl_fail(err, FL_E_USAGE, "'%s' is not a size such as 512K or 4M", text);
	return FL_OK;
}

enum fl_status fl_parse_duration(const struct fl_option *option, const char *text,
				 struct fl_error *err)
{
	if (!fl_read_duration(text, 0, option->target))
		return fl_fail(err, FL_E_USAGE,
			       "'%s' is not a duration with a unit, such as 50us, 1.5ms or 2s",
			       text);
	return FL_OK;
}

enum fl_status fl_parse_seconds(const struct fl_option *option, const char *text,
				struct fl_error *err)
{
	if (!fl_read_duration(text, FL_NS_PER_SEC, option->target))
		return fl_fail(err, FL_E_USAGE, "'%s' is not a time such as 2.5 (seconds) or 300ms",
			       text);
	return FL_OK;
}

enum fl_status fl_parse_percent(const struct fl_option *option, const char *text,
				struct fl_error *err)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || end[*end == '%'] || !isfinite(percent) || percent < 0)
		return fl_fail(err, FL_E_USAGE, "'%s' is not a percentage such as 10", text);
	*(double *)option->target = percent;
	return FL_OK;
}

enum fl_status fl_parse_list(const struct fl_option *option, const char *text,
			     fl_option_parser *parse_item, struct fl_error *err)
{
	char *copy = fl_strdup(text);
	enum fl_status status = FL_OK;

	for (char *rest = copy; rest && !status;)
		status = parse_item(option, strsep(&rest, ","), err);
	free(copy);
	return status;
}

static enum fl_status parse_member(const struct fl_option *option, const char *text,
				   struct fl_error *err)
{
	int index = 0;
	const struct fl_option choice = { .target = &index, .choices = option->choices };

	if (fl_parse_choice(&choice, text, err))
		return FL_E_USAGE;
	*(u32 *)option->target |= BIT(index);
	return FL_OK;
}

enum fl_status fl_parse_set(const struct fl_option *option, const char *text, struct fl_error *err)
{
	return fl_parse_list(option, text, parse_member, err);
}
