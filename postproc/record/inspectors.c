// SPDX-License-Identifier: GPL-2.0
#include "record/inspectors.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"

#define for_each_inspector(inspector, inspectors)         \
	for (__auto_type inspector = (inspectors)->items; \
	     inspector < (inspectors)->items + FL_MAX_INSPECTORS; inspector++)

struct question {
	struct fl_traced_file file;
	struct fl_keeping_rules rules;
	char path[FL_PATH_MAX + 1];
};

static void answer_questions(int socket, void *unused)
{
	struct question question;
	int handle;

	while (fl_helper_receive(socket, &question, sizeof(question), 0, &handle) > 0) {
		question.file.path = question.path;
		question.file.fd = handle;
		fl_traced_file_inspect(&question.file, &question.rules, socket);
	}
}

static bool is_late(const struct fl_inspector *inspector)
{
	return fl_now_ns() - inspector->asked_ns >= FL_INSPECTOR_LATE_NS;
}

int fl_inspectors_awaited(const struct fl_inspectors *inspectors)
{
	for_each_inspector(inspector, inspectors)
		if (inspector->file && !is_late(inspector))
			return inspector->helper.socket;
	return -1;
}

bool fl_inspectors_are_on(const struct fl_inspectors *inspectors, u32 device)
{
	for_each_inspector(inspector, inspectors)
		if (inspector->file && inspector->device == device)
			return true;
	return false;
}

static struct fl_inspector *find_idle(struct fl_inspectors *inspectors)
{
	for_each_inspector(inspector, inspectors)
		if (!inspector->file &&
		    (inspector->helper.pid ||
		     fl_helper_start(&inspector->helper, answer_questions, NULL, NULL, 0)))
			return inspector;
	return NULL;
}

bool fl_inspectors_ask(struct fl_inspectors *inspectors, const struct fl_traced_file *file,
		       const struct fl_keeping_rules *rules)
{
	struct fl_inspector *inspector = find_idle(inspectors);
	const size_t path_size = strlen(file->path) + 1;
	struct question question;

	if (!inspector)
		return false;
	question.file = *file;
	question.rules = *rules;
	memcpy(question.path, file->path, path_size);
	if (!fl_helper_send(inspector->helper.socket, &question,
			    offsetof(struct question, path) + path_size, file->fd)) {
		fl_helper_stop(&inspector->helper);
		return false;
	}
	inspector->file = file->info.id;
	inspector->device = file->info.device;
	inspector->asked_ns = fl_now_ns();
	return true;
}

u32 fl_inspectors_collect(struct fl_inspectors *inspectors, struct fl_inspection *inspection,
			  int *copy)
{
	for_each_inspector(inspector, inspectors) {
		const u32 file = inspector->file;
		ssize_t size;

		if (!file)
			continue;
		size = fl_helper_receive(inspector->helper.socket, inspection, sizeof(*inspection),
					 MSG_DONTWAIT, copy);
		if (size < 0 && errno == EAGAIN)
			continue;
		if (size != sizeof(*inspection)) {
			*inspection = (struct fl_inspection){};
			fl_helper_stop(&inspector->helper);
		}
		inspector->file = 0;
		return file;
	}
	return 0;
}

void fl_inspectors_deinit(struct fl_inspectors *inspectors)
{
	for_each_inspector(inspector, inspectors)
		fl_helper_stop(&inspector->helper);
}
