# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Calls inside faults and execs, with the default functions and with more.
record default --calls -- pages 200
record more --calls --func 'vma_alloc_foli*' --func 'setup_new_exe*' --func ksys_write -- \
	pages 200
record no-match --calls --func 'no_such_function*' -- pages 1
