# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# debugfs's kprobes/enabled at 0, before a recording and for a moment in the middle of one.
switch=/sys/kernel/debug/kprobes/enabled

echo 0 >$switch
record before -- nothing
echo 1 >$switch

record during -- sh -c "echo 0 >$switch; nothing; echo 1 >$switch"
