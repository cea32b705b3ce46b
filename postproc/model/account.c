// SPDX-License-Identifier: GPL-2.0
#include "model/account.h"

static u64 excess(u64 a, u64 b)
{
	return a - FL_MIN(a, b);
}

static void charge(struct fl_account *account, enum fl_cost cost, u64 ns)
{
	account->costs.parts_ns[cost] = fl_add_saturating(account->costs.parts_ns[cost], ns);
}

static u64 charged_ns(const struct fl_account *account)
{
	u64 sum = 0;

	for (int cost = 0; cost < FL_COST_COUNT; cost++)
		sum = fl_add_saturating(sum, account->costs.parts_ns[cost]);
	return sum;
}

/* What the scheduler has counted, and no part has been charged with. */
static u64 uncharged_ns(const struct fl_account *account)
{
	return account->has_start ? excess(excess(account->cpu_ns, account->cpu_at_start_ns),
					   charged_ns(account)) :
				    0;
}

static enum fl_cost cost_of(enum fl_op type)
{
	switch (type) {
	case FL_OP_FAULT:
		return FL_COST_FAULT;
	case FL_OP_EXEC:
		return FL_COST_EXEC;
	case FL_OP_FORK:
		return FL_COST_FORK;
	case FL_OP_EXIT:
		return FL_COST_EXIT;
	default:
		return BIT(type) & FL_MAPPING_OPS ? FL_COST_MAPPING : FL_COST_OTHER;
	}
}

void fl_account_open(struct fl_account *account, const struct fl_task *task, u64 now_ns,
		     bool newborn)
{
	*account = (struct fl_account){
		.opened = true,
		.has_start = newborn,
		.task = *task,
		.costs.start_ns = now_ns,
		.io_wait_ns = FL_UNKNOWN,
	};
}

void fl_account_add(struct fl_account *account, const struct fl_op_event *op)
{
	const struct fl_interval *time = &op->time;

	/* A fault inside another is already in the outer one's time. */
	if (unlikely(time->duration_ns == FL_UNKNOWN || op->inside & FL_IN_FAULT))
		return;
	if (unlikely(op->inside)) {
		account->inner_fault_ns = fl_add_saturating(account->inner_fault_ns, time->cpu_ns);
		return;
	}
	account->costs.blocked_ns = fl_add_saturating(account->costs.blocked_ns, time->blocked_ns);
	if (likely(op->type == FL_OP_FAULT)) {
		charge(account, FL_COST_FAULT, time->cpu_ns);
		return;
	}
	charge(account, cost_of(op->type), excess(time->cpu_ns, account->inner_fault_ns));
	charge(account, FL_COST_FAULT, account->inner_fault_ns);
	account->inner_fault_ns = 0;
}

void fl_account_read(struct fl_account *account, const struct fl_cpu_time_event *reading)
{
	account->cpu_ns = reading->total_ns;
	account->io_wait_ns = reading->io_wait_ns;
	account->has_end = reading->reading == FL_READING_LAST;
	if (reading->reading == FL_READING_FIRST && !account->has_start) {
		account->has_start = true;
		account->cpu_at_start_ns = reading->total_ns;
	} else if (reading->reading == FL_READING_ENTRY) {
		charge(account, FL_COST_LOADER, uncharged_ns(account));
	}
}

static void sum_up(struct fl_account *account, u64 end_ns, struct fl_costs *costs)
{
	charge(account, FL_COST_OTHER, uncharged_ns(account));
	*costs = account->costs;
	costs->end_ns = FL_MAX(end_ns, costs->start_ns);
	costs->cpu_ns = charged_ns(account);
	costs->partial = !account->has_start || !account->has_end;
}

void fl_account_close(struct fl_account *account, u64 now_ns, struct fl_costs *costs)
{
	charge(account, FL_COST_FAULT, account->inner_fault_ns);
	sum_up(account, now_ns, costs);
	costs->io_wait_ns = account->io_wait_ns;
	account->opened = false;
}

void fl_account_turn(struct fl_account *account, const struct fl_task *task, u64 start_ns,
		     u64 cpu_ns, struct fl_costs *costs)
{
	account->cpu_ns = cpu_ns;
	account->has_end = true;
	sum_up(account, start_ns, costs);
	/* No reading at an exec has this, so the thread's last program is given all of it. */
	costs->io_wait_ns = 0;

	/*
	 * Operations are timed by the clock, which runs through interrupts that the scheduler may
	 * leave out. What they were charged beyond its count comes out of the next program's rest.
	 */
	account->cpu_at_start_ns = account->has_start ? fl_add_saturating(account->cpu_at_start_ns,
									  costs->cpu_ns) :
							cpu_ns;
	account->has_start = true;
	account->has_end = false;
	account->task = *task;
	account->costs = (struct fl_costs){ .start_ns = start_ns };
}
