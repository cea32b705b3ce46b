// SPDX-License-Identifier: GPL-2.0
/*
 * A library to preload into the recorder, which stands in for the intel_pt driver and nothing else.
 * Its sysfs directory is ./pmu. When tracing stops it puts a short trace in the ring, across the
 * wrap: the calls that pt_mark made, and the first instructions at the kernel address in $MOCK_IP.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/perf_event.h>

#define DIRECTORY "/sys/bus/event_source/devices/intel_pt"
#define PMU_TYPE 99
#define MAX_FDS 1024
#define ROOM (128 << 20)
#define BEFORE_WRAP 20

static struct event {
	struct perf_event_mmap_page *page;
	unsigned long long cpu;
	int on;
} events[MAX_FDS];

FILE *fopen(const char *filename, const char *modes)
{
	FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
	char mocked[256];

	if (strncmp(filename, DIRECTORY, strlen(DIRECTORY)) != 0)
		return real(filename, modes);
	snprintf(mocked, sizeof(mocked), "pmu%s", filename + strlen(DIRECTORY));
	return real(mocked, modes);
}

/* The kernel judges the rest of the attr, and supplies the clock, through a software event. */
static int open_mock(long (*real)(long, ...), struct perf_event_attr attr, int pid, int cpu)
{
	int fd = memfd_create("mock_pt", MFD_CLOEXEC), software;
	void *page;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	software = real(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, software, 0);
	if (page == MAP_FAILED || fd >= MAX_FDS || ftruncate(fd, ROOM))
		return -1;
	events[fd].page = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	events[fd].cpu = cpu;
	fprintf(stderr, "mock_pt: opened for task %d\n", pid);
	memcpy(events[fd].page, page, getpagesize());
	munmap(page, getpagesize());
	close(software);
	return fd;
}

long syscall(long sysno, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	const struct perf_event_attr *attr;
	va_list list;
	long more[5];

	va_start(list, sysno);
	attr = va_arg(list, void *);
	for (int i = 0; i < 5; i++)
		more[i] = va_arg(list, long);
	va_end(list);
	if (sysno == SYS_perf_event_open && attr->type == PMU_TYPE)
		return open_mock(real, *attr, more[0], more[1]);
	return real(sysno, attr, more[0], more[1], more[2], more[3], more[4]);
}

static void put(struct perf_event_mmap_page *page, unsigned long long value, int size)
{
	for (; size--; value >>= 8)
		((char *)page + page->aux_offset)[page->aux_head++ % page->aux_size] = value;
}

static void write_trace(const struct event *event)
{
	struct perf_event_mmap_page *page = event->page;
	FILE *mark = fopen("mark", "r");
	char line[128] = "", *next = line;

	if (!mark)
		return;
	next = fgets(line, sizeof(line), mark);
	fclose(mark);
	if (!next || strtoull(line, &next, 16) != event->cpu)
		return;
	page->aux_head = page->aux_tail = page->aux_size - BEFORE_WRAP;
	for (int i = 0; i < 8; i++)
		put(page, 0x8202, 2); /* PSB */
	put(page, 0x19 | strtoull(next, &next, 16) << 8, 8); /* TSC */
	put(page, 0xd101992302, 5); /* PSBEND, MODE.Exec, TIP.PGE */
	put(page, strtoull(next, NULL, 16), 8);
	put(page, 0xd10106, 3); /* a compressed return, TIP.PGD, TIP.PGE */
	put(page, strtoull(getenv("MOCK_IP") ?: "0", NULL, 16), 8);
	put(page, 0x01, 1); /* TIP.PGD */
}

int ioctl(int fd, unsigned long request, ...)
{
	int (*real)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	va_list list;
	void *argument;

	va_start(list, request);
	argument = va_arg(list, void *);
	va_end(list);
	if (fd < 0 || fd >= MAX_FDS || !events[fd].page)
		return real(fd, request, argument);
	if (request == PERF_EVENT_IOC_DISABLE && events[fd].on)
		write_trace(&events[fd]);
	events[fd].on = request == PERF_EVENT_IOC_ENABLE;
	return 0;
}
