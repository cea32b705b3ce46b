/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways of turning a recording into dumps. */
#ifndef FL_RECORD_MODES_H
#define FL_RECORD_MODES_H

#include "record/pt.h"
#include "record/recorder.h"

/*
 * Each takes a recorder that has been initialised, and runs until the last dump is finished.
 * No failure to start costs an existing dump. @output is standard output for `-o -`, or else -1.
 */
enum fl_status fl_record_stream(struct fl_recorder *recorder, int output, struct fl_error *err);
enum fl_status fl_record_flight(struct fl_recorder *recorder, struct fl_error *err);

/* For a recorder that has been started. NULL unless PT was asked for and can be had. */
struct fl_pt_recorder *fl_create_pt_if_asked(const struct fl_recorder *recorder);

#endif
