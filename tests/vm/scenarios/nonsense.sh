# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Nonsense for every file, request and mapping; then an ordinary recording.
try nonsense nonsense
record after -- pages 100
