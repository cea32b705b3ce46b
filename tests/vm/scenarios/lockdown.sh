# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Lockdown, with the module loaded and without. It cannot be lifted.
mount -t securityfs securityfs /sys/kernel/security
echo integrity >/sys/kernel/security/lockdown
try debugfs cat "$CONTROL/control"
record integrity -- pages 100
record flight --flight --trigger-mark slow -- marker fine slow

echo confidentiality >/sys/kernel/security/lockdown
echo precious >confidentiality.data
record confidentiality -- nothing
rmmod faultline
echo precious >unloaded.data
record unloaded -- nothing
