# SPDX-License-Identifier: GPL-2.0
bench-programs: build/bench/peer build/bench/peer.bpf.o

build/bench/peer: tests/bench/peer.c tests/bench/peer.h
	@mkdir -p $(@D)
	$(CC) $(FL_CFLAGS) -O2 -o $@ $< -lbpf

# For the BPF target, clang does not look where the host keeps <asm/types.h>.
build/bench/peer.bpf.o: tests/bench/peer.bpf.c tests/bench/peer.h
	@mkdir -p $(@D)
	clang -O2 -g -target bpf -I/usr/include/$$($(CC) -print-multiarch) -c -o $@ $<
