# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# One job under both settings. A guest nanosecond is an instruction, so the two runs are alike.
record all --stacks all --sample 0 -- callers shares 240
record auto --sample 0 -- callers shares 240
