# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A BPF fexit on handle_mm_fault(), attached before ours and after.
hold theirs-first fexit
record fallback -- pages 100
export HOOK=direct
record insisted -- pages 100
release theirs-first

begin ours-first -a --sample 0
hold theirs-last fexit
try pages pages 100
release theirs-last
end ours-first
