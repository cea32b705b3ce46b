// SPDX-License-Identifier: GPL-2.0
/*
 * The cheapest correct BPF recorder of faults that we could write: start, address, duration and
 * result, into a ring for each CPU. It knows no kinds, files, waits or stacks, and has no reader.
 *
 * Everything is a global array, which the verifier turns into plain loads and stores. Task storage,
 * a hash map and the BPF ring buffer each cost hundreds of instructions more.
 */
#include <linux/types.h>
#include <bpf/bpf_helpers.h>

#include "peer.h"

struct peer_memory memory;

/* A fault can sleep and move, so a slot for each CPU would pair the wrong ends. */
static __always_inline struct open_fault *own_slot(void)
{
	return &memory.open[bpf_get_current_pid_tgid() % PEER_THREADS];
}

SEC("tp_btf/page_fault_user")
int begin(const __u64 *arguments)
{
	*own_slot() = (struct open_fault){ bpf_ktime_get_ns(), arguments[0] };
	return 0;
}

SEC("fexit/handle_mm_fault")
int end(const __u64 *arguments)
{
	const struct open_fault *fault = own_slot();
	struct ring *ring = &memory.rings[bpf_get_smp_processor_id() % PEER_CPUS];

	/* Otherwise it came from the kernel, or another thread has taken the slot. */
	if (fault->address == arguments[1])
		ring->records[ring->written++ % PEER_RECORDS] =
			(struct record){ fault->start, fault->address,
					 bpf_ktime_get_ns() - fault->start, arguments[4] };
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
