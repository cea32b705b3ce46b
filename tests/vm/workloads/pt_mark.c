// SPDX-License-Identifier: GPL-2.0
/* Leaves in ./mark where and when it ran, for mock_pt to make a trace of. */
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

void marked_caller(void);

__asm__(".text\n"
	".type marked_caller, @function\n"
	"marked_caller: call marked_callee; ret\n"
	".size marked_caller, . - marked_caller\n"
	".type marked_callee, @function\n"
	"marked_callee: ret\n"
	".size marked_callee, . - marked_callee\n");

int main(int argc, char **argv)
{
	FILE *mark = fopen("mark.new", "w");
	int cpu = sched_getcpu();
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(cpu, &here);
	if (!mark || sched_setaffinity(0, sizeof(here), &here))
		return 1;
	marked_caller();
	fprintf(mark, "%x %llx %lx %x\n", cpu, __builtin_ia32_rdtsc(), (unsigned long)marked_caller,
		getpid());
	return fclose(mark) || rename("mark.new", "mark");
}
