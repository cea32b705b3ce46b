# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# An emulated processor has no PT.
record absent --pt -- nothing
