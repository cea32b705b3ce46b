# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A process that was there before the recording, which ends with that process.
hold early early_mapping "$PWD/mapped"
begin attached --sample 0 -p "$(cat early.pid)"
try outsider pages 100
release early
finish attached
rm mapped
