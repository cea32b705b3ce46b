# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The test that users run on their own machines.
try selftest faultline selftest
