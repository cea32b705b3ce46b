/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One copy of each distinct string, kept until the program ends, so that names compare and hash
 * by address even between inputs. For the main thread only.
 */
#ifndef FL_BASE_INTERN_H
#define FL_BASE_INTERN_H

#include "base/alloc.h"

/* @text need not end in a NUL, and must not hold one. The result does end in one. */
const char *fl_intern_bytes(const char *text, size_t size) __attribute__((returns_nonnull));

static inline const char *fl_intern(const char *text)
{
	return fl_intern_bytes(text, strlen(text));
}

/* For fixed-size fields, which lack a NUL when they are full. */
static inline const char *fl_intern_field(const char *field, size_t size)
{
	return fl_intern_bytes(field, strnlen(field, size));
}

#endif
