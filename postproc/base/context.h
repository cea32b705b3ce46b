/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one run of the library shares: its names, its caches, and where its diagnostics go.
 * Nothing below cli/ prints. A context belongs to one thread.
 */
#ifndef FL_BASE_CONTEXT_H
#define FL_BASE_CONTEXT_H

#include "base/arena.h"
#include "base/map.h"

enum fl_severity { FL_NOTICE, FL_WARNING };

/* The owner sets the callbacks that it wants. Other fields start as zero. */
struct fl_context {
	/* @text is one line. It can hold names from a trace, and has not been escaped. */
	void (*report)(struct fl_context *context, enum fl_severity severity, const char *text);
	/* Says how far long work has come. @text is NULL when that work is over. */
	void (*progress)(struct fl_context *context, const char *text);

	struct fl_arena storage;
	struct fl_map strings;
	struct fl_map functions; /* see fl_function_get() */
	struct fl_map cache;
	struct fl_map reported; /* by the hash and size of the text */
	u64 mapped_bytes; /* of all its sources */
	u64 process_count; /* the model numbers the processes of all inputs in one sequence */
	char *volatile temporaries[2]; /* see fl_temporary_beside() */
};

void fl_context_deinit(struct fl_context *context);

/*
 * The context's one copy of a string, so that names compare and hash by address, even between
 * inputs. @text need not end in a NUL, and must not hold one. The result does end in one.
 */
const char *fl_intern_bytes(struct fl_context *context, const char *text, size_t size)
	__attribute__((returns_nonnull));

static inline const char *fl_intern(struct fl_context *context, const char *text)
{
	return fl_intern_bytes(context, text, strlen(text));
}

/* For fixed-size fields, which lack a NUL when they are full. */
static inline const char *fl_intern_field(struct fl_context *context, const char *field,
					  size_t size)
{
	return fl_intern_bytes(context, field, strnlen(field, size));
}

/*
 * Room to remember @size bytes about @key, zeroed on first use and kept as long as the context.
 * @purpose is the address of something private to the caller, and keeps callers' keys apart.
 */
void *fl_cached(struct fl_context *context, const void *purpose, u64 key, size_t size)
	__attribute__((returns_nonnull));

/* Each text is reported once, however many passes over an input come upon its cause. */
void fl_warn(struct fl_context *context, const char *fmt, ...) FL_PRINTF(2, 3);
void fl_notice(struct fl_context *context, const char *fmt, ...) FL_PRINTF(2, 3);

void fl_progress(struct fl_context *context, const char *fmt, ...) FL_PRINTF(2, 3);
/* Call this before printing results. */
void fl_progress_clear(struct fl_context *context);

#endif
