/* SPDX-License-Identifier: GPL-2.0 */
/* Splits one thread's CPU time, as the scheduler counts it, among what the thread was doing. */
#ifndef FL_MODEL_ACCOUNT_H
#define FL_MODEL_ACCOUNT_H

#include "model/model.h"

/* It runs from the thread's birth, its first sight, or an exec. All zeros is one not yet opened. */
struct fl_account {
	bool opened;
	bool has_start; /* @cpu_at_start_ns is known */
	bool has_end; /* the latest reading was the thread's last */
	struct fl_task task; /* with the program that it is for */
	struct fl_costs costs;
	u64 cpu_at_start_ns;
	u64 cpu_ns; /* the latest reading, or 0 */
	u64 io_wait_ns; /* the latest reading, or FL_UNKNOWN */
	u64 inner_fault_ns; /* CPU time of the faults in an operation that has not ended */
};

/* @newborn says that the thread has used no CPU time yet. */
void fl_account_open(struct fl_account *account, const struct fl_task *task, u64 now_ns,
		     bool newborn);
void fl_account_add(struct fl_account *account, const struct fl_op_event *op);
void fl_account_read(struct fl_account *account, const struct fl_cpu_time_event *reading);

/* Give what the account holds. @costs->origin is left to the caller. */
void fl_account_close(struct fl_account *account, u64 now_ns, struct fl_costs *costs);
/* The same as @task's exec begins, and go on for the new program. Add the exec afterwards. */
void fl_account_turn(struct fl_account *account, const struct fl_task *task, u64 start_ns,
		     u64 cpu_ns, struct fl_costs *costs);

#endif
