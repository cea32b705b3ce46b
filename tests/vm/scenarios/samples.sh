# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Samples of the whole machine, from a program that says by its name where it is.
record all -a -- busy 300
