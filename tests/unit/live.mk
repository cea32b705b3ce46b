# SPDX-License-Identifier: GPL-2.0
build/san/tests/unit/live_test: build/san/tests/synth/synth.o
