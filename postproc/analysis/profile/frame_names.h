/* SPDX-License-Identifier: GPL-2.0 */
/* What profiles call their frames, and the frames that they add which are not code. */
#ifndef FL_ANALYSIS_PROFILE_FRAME_NAMES_H
#define FL_ANALYSIS_PROFILE_FRAME_NAMES_H

#include <string.h>

#include "event/event.h"

/* A label's module is never shown. It keeps its use, so the program "file" is not the kind. */
enum fl_label_use {
	FL_NAMES_HOST,
	FL_NAMES_PROCESS,
	FL_NAMES_REASON,
	FL_NAMES_NOTE, /* stands in for frames that the input does not have */
	FL_LABEL_USES
};

const struct fl_function *fl_label_frame(struct fl_context *context, const char *name,
					 enum fl_label_use use);
bool fl_frame_is(const struct fl_function *function, enum fl_label_use use);

/* A kind of fault, or a file or region that had faults of that kind. */
const struct fl_function *fl_kind_frame(struct fl_context *context, const char *name,
					enum fl_kind kind);
/* The kind given to fl_kind_frame(), or FL_KIND_COUNT for any other function. */
enum fl_kind fl_frame_kind(const struct fl_function *function);

/* The whole stack of a sample that has neither frames nor a process. */
const struct fl_function *fl_no_stack(struct fl_context *context);

/* Its name says nothing, so only an address can tell one such frame from another. */
static inline bool fl_is_nameless(const struct fl_function *function)
{
	return function->flags & FL_FUNCTION_UNKNOWN && !strcmp(function->name, "[unknown]");
}

/* The last component of its module's path, or NULL for a label and where it is unknown. */
const char *fl_module_of(const struct fl_function *function);
/* "module`function", or the name alone where there is no module. Interned. */
const char *fl_frame_label(struct fl_context *context, const struct fl_function *function);

#endif
