# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Every form of exec in one recording. The copy of `nothing` is for a lease, which needs it unused.
cp /tmp/bin/nothing .
record all -- sh -ec "
	held_execs $PWD/nothing 40 100
	exec_forms $PWD/nothing
	compat32"
