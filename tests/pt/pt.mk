# SPDX-License-Identifier: GPL-2.0
# The tools that synthesise PT traces: see docs/pt-testing.md.

# The traced programs are built the same way whatever CFLAGS says: tests count their calls.
PT_CFLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -pthread -Wl,--build-id $(WARNINGS)
PT_TOOLS := $(addprefix build/pt/,stepper encoder calls calls-dynamic wordcount faults qemu_plugin.so)

build/pt/stepper: tests/pt/stepper.c
build/pt/encoder: tests/pt/encoder.c tests/pt/packets.c tests/pt/packets.h
build/pt/encoder: PT_LINK := -lipt
build/pt/calls build/pt/calls-dynamic: tests/pt/calls.c
build/pt/wordcount: tests/pt/wordcount.c
build/pt/faults: $(addprefix tests/pt/,faults.c guest_state.c guest_state.h marker.h)
build/pt/qemu_plugin.so: tests/pt/qemu_plugin.c tests/pt/marker.h
# 702 for QEMU 7.2.
QEMU_VERSION = $(shell qemu-system-x86_64 --version | \
	awk -F '[ .]' 'NR == 1 { print $$4 * 100 + $$5 }')
build/pt/qemu_plugin.so: PT_LINK = -shared -fPIC -DQEMU_VERSION=$(QEMU_VERSION)
build/pt/calls build/pt/faults: PT_LINK := -static
build/pt/calls-dynamic build/pt/wordcount: PT_LINK := -fPIE -pie

$(PT_TOOLS):
	@mkdir -p $(@D)
	$(CC) $(PT_CFLAGS) -o $@ $(filter %.c,$^) $(PT_LINK)

test-programs bench-programs: $(PT_TOOLS)

.PHONY: demo-pt
demo-pt:
	@tests/pt/demo
