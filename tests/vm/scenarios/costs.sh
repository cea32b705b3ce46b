# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A job whose forks and CPU time are known from inside.
record job -- known_costs /usr/bin/true
