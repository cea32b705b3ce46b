// SPDX-License-Identifier: GPL-2.0
/* Mistakes in the requests that carry their size, made through the character device. */
#include "module.h"

#include <stddef.h>

struct future_setup {
	struct fl_setup setup;
	uint64_t new_field;
};

static void note(const char *mistake, long result)
{
	answer("request", "\"mistake\": \"%s\", \"error\": \"%s\"", mistake,
	       result < 0 ? strerrorname_np(errno) : "none");
}

static struct future_setup good_setup(void)
{
	struct future_setup future = { .setup = { .size = sizeof(future),
						  .config = small_config() } };

	future.setup.config.pid = 0;
	future.setup.config.flags = FL_RECORD_OVERWRITE | FL_RECORD_MARKS;
	return future;
}

#define FIELD(name) offsetof(struct future_setup, name)

static void set_up_wrongly(int fd)
{
	static const struct {
		const char *name;
		size_t offset;
		uint32_t value;
	} mistakes[] = {
		{ "too small", FIELD(setup.size), sizeof(struct fl_setup) - 1 },
		{ "too large", FIELD(setup.size), ~0U },
		{ "unknown field", FIELD(new_field), 1 },
		{ "unknown flag", FIELD(setup.config.flags), 1U << 31 },
		{ "stacks alone", FIELD(setup.config.flags), FL_RECORD_STACKS },
		{ "unknown target", FIELD(setup.target_flags), 1U << 31 },
		{ "no cgroup", FIELD(setup.target_flags), FL_TARGET_CGROUP },
		{ "too many pids", FIELD(setup.pid_count), FL_MAX_TARGETS + 1 },
		{ "no pids", FIELD(setup.pid_count), 1 },
		{ "no process", FIELD(setup.config.pid), INT32_MAX },
	};
	struct future_setup future;

	for (size_t i = 0; i < sizeof(mistakes) / sizeof(mistakes[0]); i++) {
		future = good_setup();
		memcpy((char *)&future + mistakes[i].offset, &mistakes[i].value, sizeof(uint32_t));
		note(mistakes[i].name, ioctl(fd, FL_IOC_SETUP, &future));
	}
	future = good_setup();
	memset(future.setup.trigger_mark, 'x', FL_MARK_SIZE);
	note("endless trigger", ioctl(fd, FL_IOC_SETUP, &future));
	future = good_setup();
	note("new flag, old request", ioctl(fd, FL_IOC_START, &future.setup.config));
}

int main(void)
{
	struct fl_file_entry_request entry = { .size = sizeof(entry), .info.id = 1000 };
	struct fl_mark_request mark = { .size = sizeof(mark), .name = "mark" };
	struct future_setup future = good_setup();
	int fd = must(open(FL_DEVICE_PATH, O_RDWR));
	char magic[8];

	note("mark too soon", ioctl(fd, FL_IOC_MARK, &mark));
	note("snapshot too soon", ioctl(fd, FL_IOC_SNAPSHOT));
	set_up_wrongly(fd);

	must(ioctl(fd, FL_IOC_SETUP, &future));
	must(ioctl(must(open(FL_DEVICE_PATH, O_RDWR)), FL_IOC_MARK, &mark));
	memset(mark.name, 'x', FL_MARK_SIZE);
	note("endless mark", ioctl(fd, FL_IOC_MARK, &mark));
	note("no such file", ioctl(fd, FL_IOC_FILE_ENTRY, &entry));
	entry.size--;
	note("small entry", ioctl(fd, FL_IOC_FILE_ENTRY, &entry));
	must(read(must(ioctl(fd, FL_IOC_SNAPSHOT)), magic, sizeof(magic)));
	return memcmp(magic, FL_DUMP_MAGIC, sizeof(magic)) != 0;
}
