# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A failed allocation at each step of starting a recording and of taking a snapshot.
for kind in failslab fail_page_alloc; do
	echo N >/sys/kernel/debug/$kind/ignore-gfp-wait
	echo 0 >/sys/kernel/debug/$kind/verbose
done
echo N >/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem
echo 0 >/sys/kernel/debug/fail_page_alloc/min-order

try failing failing_start "${FAULTLINE_TEST_STRIDE:-0}"
list_hooks >hooks-after
record after -- pages 100
