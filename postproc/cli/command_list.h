/* SPDX-License-Identifier: GPL-2.0 */
/* Every command, in the order of --help. The includer defines FL_COMMAND(). */

FL_COMMAND(record)

FL_COMMAND(top)

FL_COMMAND(mark)

FL_COMMAND(report)

FL_COMMAND(costs)

FL_COMMAND(faults)

FL_COMMAND(execs)

FL_COMMAND(ops)

FL_COMMAND(waits)

FL_COMMAND(pages)

FL_COMMAND(prefetch)

FL_COMMAND(explain)

FL_COMMAND(timeline)

FL_COMMAND(flame)

FL_COMMAND(hot)

FL_COMMAND(stacks)

FL_COMMAND(gprof)

FL_COMMAND(export)

FL_COMMAND(diff)

FL_COMMAND(assert)

FL_COMMAND(events)

FL_COMMAND(check)

FL_COMMAND(selftest)
