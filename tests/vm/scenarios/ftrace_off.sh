# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# kernel.ftrace_enabled=0, before a recording and in the middle of one.
switch=/proc/sys/kernel/ftrace_enabled

echo 0 >$switch || { touch no-switch; exit; }
record before -- pages 100
echo 1 >$switch

begin during -a --sample 0
try switch-off sh -c "echo 0 >$switch"
try pages pages 100
end during
echo 1 >$switch
