// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/frame_names.h"

static const char *const use_names[FL_LABEL_USES] = { "host", "process", "reason", "note" };

static const struct fl_function *label(struct fl_context *context, const char *name,
				       const char *use)
{
	return fl_function_get(context, fl_intern(context, name), fl_intern(context, use),
			       FL_FUNCTION_LABEL);
}

const struct fl_function *fl_label_frame(struct fl_context *context, const char *name,
					 enum fl_label_use use)
{
	return label(context, name, use_names[use]);
}

bool fl_frame_is(const struct fl_function *function, enum fl_label_use use)
{
	return function->flags & FL_FUNCTION_LABEL && function->module &&
	       !strcmp(function->module, use_names[use]);
}

const struct fl_function *fl_kind_frame(struct fl_context *context, const char *name,
					enum fl_kind kind)
{
	return label(context, name, fl_kind_name(kind));
}

enum fl_kind fl_frame_kind(const struct fl_function *function)
{
	if (function->flags & FL_FUNCTION_LABEL && function->module)
		for (enum fl_kind kind = 0; kind < FL_KIND_COUNT; kind++)
			if (!strcmp(function->module, fl_kind_name(kind)))
				return kind;
	return FL_KIND_COUNT;
}

const struct fl_function *fl_no_stack(struct fl_context *context)
{
	return fl_label_frame(context, "[no stack]", FL_NAMES_NOTE);
}

const char *fl_module_of(const struct fl_function *function)
{
	if (!function->module || function->flags & FL_FUNCTION_LABEL)
		return NULL;
	return function->flags & FL_FUNCTION_VERBATIM ? function->module :
							basename(function->module);
}

const char *fl_frame_label(struct fl_context *context, const struct fl_function *function)
{
	static const char purpose;
	const char *module = fl_module_of(function);
	const char **known;

	if (!module)
		return function->name;
	known = fl_cached(context, &purpose, function->id, sizeof(*known));
	if (!*known) {
		char *joined = fl_asprintf("%s`%s", module, function->name);

		*known = fl_intern(context, joined);
		free(joined);
	}
	return *known;
}
