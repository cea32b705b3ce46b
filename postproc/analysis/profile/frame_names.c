// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/frame_names.h"

#include "base/context.h"

/* By function id. */
static FL_VEC(const char *) labels;

static const char *use_module(enum fl_label_use use)
{
	static const char *const names[FL_LABEL_USES] = { "host", "process", "reason", "note" };
	static const char *interned[FL_LABEL_USES];

	if (!interned[use])
		interned[use] = fl_intern(FL_GLOBAL, names[use]);
	return interned[use];
}

const struct fl_function *fl_label_frame(const char *name, enum fl_label_use use)
{
	return fl_function_get(FL_GLOBAL, name, use_module(use), FL_FUNCTION_LABEL);
}

bool fl_frame_is(const struct fl_function *function, enum fl_label_use use)
{
	return function->flags & FL_FUNCTION_LABEL && function->module == use_module(use);
}

const struct fl_function *fl_kind_frame(const char *name, enum fl_kind kind)
{
	return fl_function_get(FL_GLOBAL, name, fl_intern(FL_GLOBAL, fl_kind_name(kind)),
			       FL_FUNCTION_LABEL);
}

enum fl_kind fl_frame_kind(const struct fl_function *function)
{
	if (function->flags & FL_FUNCTION_LABEL && function->module)
		for (enum fl_kind kind = 0; kind < FL_KIND_COUNT; kind++)
			if (!strcmp(function->module, fl_kind_name(kind)))
				return kind;
	return FL_KIND_COUNT;
}

const struct fl_function *fl_no_stack(void)
{
	return fl_label_frame(fl_intern(FL_GLOBAL, "[no stack]"), FL_NAMES_NOTE);
}

const char *fl_module_of(const struct fl_function *function)
{
	if (!function->module || function->flags & FL_FUNCTION_LABEL)
		return NULL;
	return function->flags & FL_FUNCTION_VERBATIM ? function->module :
							basename(function->module);
}

const char *fl_frame_name(const struct fl_function *function)
{
	const char *module = fl_module_of(function);

	if (!module)
		return function->name;
	while (labels.count <= function->id)
		fl_vec_push(&labels);
	if (!labels.items[function->id]) {
		char *label = fl_asprintf("%s`%s", module, function->name);

		labels.items[function->id] = fl_intern(FL_GLOBAL, label);
		free(label);
	}
	return labels.items[function->id];
}
