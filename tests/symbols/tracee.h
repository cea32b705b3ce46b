/* SPDX-License-Identifier: GPL-2.0 */
/* A program that runs under ptrace, and whose first thread can be unwound whenever it stops. */
#ifndef FL_TESTS_TRACEE_H
#define FL_TESTS_TRACEE_H

#include <sys/types.h>

#include "symbols/binary_cache.h"
#include "symbols/jit_map.h"
#include "symbols/locations.h"
#include "symbols/unwind.h"

struct tracee {
	pid_t pid;
	struct fl_thread_state state;
	struct fl_code frames[FL_MAX_USER_FRAMES];
	struct fl_user_stack stack;

	struct fl_context context;
	struct fl_binary_cache binaries;
	struct fl_binary *vdso;
	struct fl_jit_map jit;
	struct fl_stack_namer namer;
	struct fl_code_finder finder;
	FL_VEC(struct fl_code_mapping) mappings;
	u8 bytes[64 << 10];
};

/* It is stopped at its first instruction. */
struct tracee *tracee_start(char **argv);
/* Let it run, or take one step, with @signal or 0. Gives the signal that stops it; 0 at its end. */
int tracee_resume(struct tracee *tracee, bool step, int signal);
/* Fill in @state and @stack. */
void tracee_unwind(struct tracee *tracee);
/* The functions, leaf first, between semicolons; then a tab and the caller, and its line. */
void tracee_print(struct tracee *tracee);
void tracee_destroy(struct tracee *tracee);

#endif
