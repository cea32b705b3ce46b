# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A signed module in a kernel that is locked down for confidentiality.
echo precious >refused.data
record refused -- nothing
