# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Huge-page faults in a machine whose memory has been broken up.
echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
echo madvise >/sys/kernel/mm/transparent_hugepage/defrag
proactiveness=$(cat /proc/sys/vm/compaction_proactiveness)
echo 0 >/proc/sys/vm/compaction_proactiveness
record compact -- pressure compact
echo "$proactiveness" >/proc/sys/vm/compaction_proactiveness
