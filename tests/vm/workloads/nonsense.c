// SPDX-License-Identifier: GPL-2.0
/* Give every debugfs file, ioctl and mapping of the module nonsense, and print each errno. */
#include "module.h"
#include "region.h"

#include <dirent.h>
#include <stddef.h>

static void note(const char *label, const char *what, long result)
{
	answer(label, "\"what\": \"%s\", \"error\": %d", what, result == -1 ? errno : 0);
}

static void write_to(int directory, const char *name)
{
	static const char *const texts[] = { "banana\n", "-1\n", "2\n", "\xff\xfe", "%s%n" };
	static char long_text[1 << 16];
	int fd = openat(directory, name, O_WRONLY);

	if (fd < 0)
		return note("write", name, -1);
	for (size_t i = 0; i < sizeof(texts) / sizeof(texts[0]); i++)
		note("write", name, write(fd, texts[i], strlen(texts[i])));
	memset(long_text, '9', sizeof(long_text));
	note("write", name, write(fd, long_text, sizeof(long_text)));
	note("write", name, syscall(SYS_write, fd, 8L, 1L));
	close(fd);
}

static void write_to_every_file(void)
{
	DIR *directory = opendir(CONTROL_DIRECTORY);
	struct dirent *entry;

	if (!directory)
		err(1, CONTROL_DIRECTORY);
	while ((entry = readdir(directory)))
		if (entry->d_type == DT_REG)
			write_to(dirfd(directory), entry->d_name);
	closedir(directory);
}

#define FIELD(name) #name, offsetof(struct fl_config, name)

static void start_wrongly(int fd)
{
	static const struct {
		const char *name;
		size_t offset;
		uint32_t value;
	} mistakes[] = {
		{ FIELD(version), 0 },
		{ FIELD(flags), ~0U },
		{ FIELD(hook), 99 },
		{ FIELD(sample_hz), FL_MAX_SAMPLE_HZ + 1 },
		{ FIELD(ring_pages), 0 },
		{ FIELD(ring_pages), FL_MIN_RING_PAGES - 1 },
		{ FIELD(ring_pages), 1U << 31 },
		{ FIELD(max_tasks), 0 },
		{ FIELD(max_tasks), FL_MAX_TASKS + 1 },
		{ FIELD(max_files), 0 },
		{ FIELD(max_files), FL_MAX_FILES + 1 },
		{ FIELD(pid), ~0U },
		{ FIELD(trigger_ns), 1 },
		{ FIELD(functions_size), 8 },
		{ FIELD(functions_size), ~0U },
		{ FIELD(reserved), 1 },
	};

	for (size_t i = 0; i < sizeof(mistakes) / sizeof(mistakes[0]); i++) {
		struct fl_config config = small_config();

		memcpy((char *)&config + mistakes[i].offset, &mistakes[i].value, sizeof(uint32_t));
		note("start", mistakes[i].name, ioctl(fd, FL_IOC_START, &config));
	}
}

/* Whatever these return, the module has to live. */
static void random_requests(int fd)
{
	static const unsigned long requests[] = {
		FL_IOC_INFO, FL_IOC_TOTALS, FL_IOC_ADVANCE,	  FL_IOC_FLUSH,
		FL_IOC_FILE, FL_IOC_REARM,  _IO(FL_IOC_TYPE, 99),
	};
	static uint32_t words[sizeof(struct fl_file_request)];
	struct region region = anonymous_region(700);

	for (long round = 0; round < region.count; round++) {
		/* Small numbers get past the first checks. */
		for (int i = 0; i < 8; i++)
			words[i] = random() % 4 ? (i % 2 ? 0 : random() % 6) : mrand48();
		ioctl(fd, requests[round % 7], random() % 16 ? (long)words : 8L);
		touch(region_page(&region, round), WRITE);
	}
}

static long map(int fd, long size, int protection, int flags, long offset)
{
	return (long)mmap(NULL, size, protection, flags, fd, offset);
}

static void map_wrongly(int fd)
{
	void *ring = (void *)must(map(fd, RING_SIZE, PROT_READ, MAP_SHARED, 0));

	note("map", "writable", map(fd, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, 0));
	note("map", "made writable", mprotect(ring, RING_SIZE, PROT_READ | PROT_WRITE));
	note("map", "too long", map(fd, 1L << 30, PROT_READ, MAP_SHARED, 0));
	note("map", "no such CPU", map(fd, RING_SIZE, PROT_READ, MAP_SHARED, RING_SIZE << 32));
	note("map", "grown", (long)mremap(ring, RING_SIZE, 1L << 30, MREMAP_MAYMOVE));
	must(munmap(ring, RING_SIZE));
}

int main(void)
{
	struct fl_config config = small_config();
	int fd = open_control();

	write_to_every_file();
	note("map", "before the start", map(fd, RING_SIZE, PROT_READ, MAP_SHARED, 0));
	random_requests(fd);
	start_wrongly(fd);

	must(ioctl(fd, FL_IOC_START, &config));
	note("start", "twice", ioctl(fd, FL_IOC_START, &config));
	write_to_every_file();
	map_wrongly(fd);
	random_requests(fd);

	must(ioctl(fd, FL_IOC_STOP));
	ioctl(fd, FL_IOC_STOP);
	random_requests(fd);
	return 0;
}
