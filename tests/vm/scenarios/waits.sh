# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Faults that wait: for userfaultfd, for mmap_lock, and for a CPU.
record held -- held_fault 300 100
record asked --all-waits -- held_fault 300
record contended --all-waits -- lock_contention
