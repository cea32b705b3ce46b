/* SPDX-License-Identifier: GPL-2.0 */
/* What events refer to: functions, stack frames, files and tasks. */
#ifndef FL_EVENT_NAMES_H
#define FL_EVENT_NAMES_H

#include "base/context.h"

enum fl_function_flags {
	FL_FUNCTION_KERNEL = BIT(0),
	FL_FUNCTION_JIT = BIT(1),
	FL_FUNCTION_UNKNOWN = BIT(2), /* no symbol: the name is a placeholder or an address */
	FL_FUNCTION_LABEL = BIT(3), /* not code: a process, a wait reason, a kind, a gap */
	FL_FUNCTION_VERBATIM = BIT(4), /* from folded or DTrace text: fold it as it was spelled */
};

/* Interned, so equal functions have equal addresses, and kept as long as the context. */
struct fl_function {
	const char *name; /* interned, demangled */
	const char *module; /* interned: "kernel", a module, or a file's path; NULL if unknown */
	u32 flags;
	u32 id; /* dense, from 0 */
};

/* @name and @module must be interned. */
const struct fl_function *fl_function_get(struct fl_context *context, const char *name,
					  const char *module, u32 flags);

struct fl_frame {
	const struct fl_function *function; /* never NULL */
	u64 address; /* or FL_UNKNOWN */
	u64 offset; /* from the function's start, or FL_UNKNOWN */
};

struct fl_stack {
	const struct fl_frame *frames; /* leaf first */
	u32 depth;
};

/* Whether two stacks are the same but for addresses and offsets. */
bool fl_same_functions(const struct fl_stack *a, const struct fl_stack *b);

/* A frame, with its source line where there is DWARF. */
struct fl_location {
	struct fl_frame frame;
	const char *source; /* interned, or NULL */
	u32 line;
};

#define FL_MAX_BUILD_ID 32

/* A file that was mapped. It lasts as long as its reader. */
struct fl_file {
	const char *path; /* interned; as the task saw it */
	bool deleted; /* it was already unlinked when it was first seen */
	bool anonymous; /* it stands for all shared anonymous memory, or memfds, of its name */
	u32 id; /* unique within its recording */
	u32 namesake; /* which of its recording's different files at @path it is, from 0 */
	u32 device;
	u32 generation;
	u64 inode;
	u64 size;
	s64 mtime_sec;
	u32 mtime_nsec;
	u8 build_id_size; /* 0 if unknown */
	u8 build_id[FL_MAX_BUILD_ID];
};

/* An instruction's address, before it has a name. */
struct fl_code {
	u64 address; /* or FL_UNKNOWN */
	const struct fl_file *file; /* NULL for the kernel, and where it is not known */
	u64 offset; /* in @file */
};

/* A user stack, before it has names. Equal ones are one object, which lasts as long as its reader.
 */
struct fl_user_stack {
	/* Leaf first. A caller's address and offset lie inside its call. A file's have no address.
	 */
	const struct fl_code *frames;
	u32 depth; /* at least 1 */
	bool cut; /* it does not reach the thread's entry point */
	s32 pid; /* the process whose JIT code it runs through; 0 if it runs through none */
	const struct fl_named_stack *names; /* see fl_name_stack(); NULL until then */
};

/* A user stack with its names. It lasts as long as the context. */
struct fl_named_stack {
	const struct fl_location
		*frames; /* leaf first; an inlined function has a frame of its own */
	u32 depth;
	bool cut;
	/*
	 * The innermost of @frames outside the runtimes, the loader and the allocator. With none, a
	 * location named for the outermost library. NULL if the stack is cut before that is known.
	 */
	const struct fl_location *caller;
};

#define FL_NO_ID (-1)

/* A thread as it was at one moment. */
struct fl_task {
	s32 pid; /* or FL_NO_ID */
	s32 tid; /* or FL_NO_ID */
	s32 ppid; /* or FL_NO_ID */
	u64 birth; /* tells apart processes that had one pid; 0 if unknown */
	const char *comm; /* interned, or NULL */
	const struct fl_file *exe; /* or NULL */
	const char *cgroup; /* interned, as in /proc/PID/cgroup; or NULL */
	s32 ns_pid; /* in its own pid namespace; 0 if it is not known */
	u64 address_space; /* the same for tasks that share their memory; 0 if it is not known */
};

#endif
