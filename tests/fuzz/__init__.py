# SPDX-License-Identifier: GPL-2.0
"""The fuzzers' starting inputs: see docs/fuzzing.md."""
