# SPDX-License-Identifier: GPL-2.0
"""Synthesises Intel PT recordings from real execution: see docs/pt-testing.md."""
