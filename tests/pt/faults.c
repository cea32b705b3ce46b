// SPDX-License-Identifier: GPL-2.0
/*
 * Runs in a guest, under the QEMU plugin. Between the markers it takes an anonymous fault, takes
 * one that sleeps while another thread serves it, and has a child exec.
 *
 * It leaves what guest_state.h describes, and "facts.json".
 */
#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "guest_state.h"
#include "marker.h"

#define PAGE 4096
#define TRACED __attribute__((noinline))

static struct {
	char *anon, *uffd;
	pid_t server, child;
	unsigned long long first_tsc, last_tsc;
} facts;

static int uffd;

static TRACED void touch_anon(void)
{
	*(volatile char *)facts.anon = 1;
}

static TRACED void touch_uffd(void)
{
	*(volatile char *)facts.uffd = 1;
}

/* Slow enough to make the fault that waits for it the slowest. */
static TRACED void fill_page(volatile char *page)
{
	for (int i = 0; i < 4 * PAGE; i++)
		page[i % PAGE] += i;
}

static void *serve_fault(void *unused)
{
	static char page[PAGE] __attribute__((aligned(PAGE)));
	struct uffdio_copy copy = { (unsigned long)facts.uffd, (unsigned long)page, PAGE, 0, 0 };
	struct uffd_msg message;

	facts.server = gettid();
	page[0] = 0;
	if (read(uffd, &message, sizeof(message)) != sizeof(message))
		err(1, "reading the userfaultfd");
	fill_page(page);
	if (ioctl(uffd, UFFDIO_COPY, &copy))
		err(1, "UFFDIO_COPY");
	for (;;)
		pause();
}

static TRACED void run_child(const char *program)
{
	int status;
	pid_t child = vfork();

	if (!child) {
		execl(program, program, "child", NULL);
		_exit(1);
	}
	if (waitpid(child, &status, 0) != child || status)
		errx(1, "the child failed");
	facts.child = child;
}

static char *untouched_page(void)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	return page;
}

static void start_server(void)
{
	struct uffdio_register range = { { (unsigned long)facts.uffd, PAGE },
					 .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { .api = UFFD_API };
	pthread_t thread;

	uffd = syscall(SYS_userfaultfd, O_CLOEXEC);
	if (uffd < 0 || ioctl(uffd, UFFDIO_API, &api) || ioctl(uffd, UFFDIO_REGISTER, &range))
		err(1, "userfaultfd");
	if (pthread_create(&thread, NULL, serve_fault, NULL))
		errx(1, "cannot start a thread");
	/* Under SCHED_FIFO this returns once the server sleeps in read(). */
	sched_yield();
}

static void save_facts(void)
{
	FILE *out = fopen("facts.json", "w");
	struct utsname names;

	if (!out || uname(&names))
		err(1, "facts.json");
	fprintf(out, "{\"host\": \"%s\", \"release\": \"%s\",\n", names.nodename, names.release);
	fprintf(out, "\"pid\": %d, \"server\": %d, \"child\": %d,\n", getpid(), facts.server,
		facts.child);
	fprintf(out, "\"anon\": \"%p\", \"uffd\": \"%p\",\n", facts.anon, facts.uffd);
	fprintf(out, "\"first_tsc\": %llu, \"last_tsc\": %llu}\n", facts.first_tsc, facts.last_tsc);
	if (fclose(out))
		err(1, "facts.json");
}

int main(int argc, char **argv)
{
	const void *sideband;

	if (argc > 1)
		return 0;
	/* Keeps other programs, whose text isn't saved, off the CPU. */
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 90 }))
		err(1, "SCHED_FIFO");
	sideband = fl_start_sideband();
	facts.anon = untouched_page();
	facts.uffd = untouched_page();
	start_server();

	asm volatile(FL_MARKER_ASM : : : "memory");
	facts.first_tsc = __rdtsc();
	touch_anon();
	touch_uffd();
	run_child(argv[0]);
	facts.last_tsc = __rdtsc();
	asm volatile(FL_MARKER_ASM : : : "memory");

	fl_save_sideband(sideband);
	fl_save_text();
	save_facts();
	return 0;
}
