/* SPDX-License-Identifier: GPL-2.0 */
/* The tables and getters that several entities share. */
#ifndef FL_ANALYSIS_FIELDS_COMMON_H
#define FL_ANALYSIS_FIELDS_COMMON_H

#include "analysis/fields/field.h"

extern const struct fl_field fl_input_fields[];
extern const struct fl_field fl_time_fields[];
extern const struct fl_field fl_thread_fields[];
extern const struct fl_field fl_exe_fields[];
extern const struct fl_field fl_scope_fields[]; /* cgroup, ns_pid, section and exe_number */
extern const struct fl_field fl_caller_fields[];
extern const struct fl_field fl_work_fields[];
extern const struct fl_field fl_file_identity_fields[];
extern const struct fl_key fl_common_keys[];

/* Of the subject's operation, or of the one that a wait held up. */
fl_getter fl_get_file;
fl_getter fl_get_place; /* for people: the file, or else the region */
fl_getter fl_get_result;
fl_getter fl_get_phases;
fl_getter fl_get_faults_inside;
fl_getter fl_get_faults_inside_ns;

/* These take NULL. The last is for people: "heap.c:42", or without a line "libfoo.so". */
struct fl_value fl_function_value(const struct fl_location *location);
struct fl_value fl_source_value(const struct fl_location *location);
struct fl_value fl_line_value(const struct fl_location *location);
struct fl_value fl_whereabouts_value(struct fl_subject *subject,
				     const struct fl_location *location);

#endif
