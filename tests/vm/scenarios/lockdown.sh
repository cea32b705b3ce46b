# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Lockdown, with the module loaded and without. It cannot be lifted.
mount -t securityfs securityfs /sys/kernel/security
echo integrity >/sys/kernel/security/lockdown
echo precious >loaded.data
record loaded -- nothing
rmmod faultline
echo precious >unloaded.data
record unloaded -- nothing
