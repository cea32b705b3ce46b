/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that peer.bpf.c writes and peer.c reads. */
#ifndef PEER_H
#define PEER_H

#include <linux/types.h>

#define PEER_THREADS 32768
#define PEER_CPUS 8
#define PEER_RECORDS 4096

struct peer_memory {
	struct open_fault {
		__u64 start;
		__u64 address;
	} open[PEER_THREADS]; /* by tid */
	struct ring {
		__u64 written;
		struct record {
			__u64 start;
			__u64 address;
			__u32 duration;
			__u32 result;
		} records[PEER_RECORDS];
	} rings[PEER_CPUS];
};

#endif
