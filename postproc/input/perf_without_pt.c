// SPDX-License-Identifier: GPL-2.0
/* What pt_reader.h offers, for a build without libipt. */
#include "input/pt_reader.h"

#ifdef FL_NO_LIBIPT

static enum fl_status refuse(const char *name, struct fl_error *err)
{
	return fl_fail(err, FL_E_UNSUPPORTED,
		       "%s: is Intel PT, and this faultline was built without libipt", name);
}

enum fl_status fl_pt_reader_create(struct fl_perf_data *data, const struct fl_perf_saved *saved,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err)
{
	const char *name = data->source->name;

	fl_perf_data_destroy(data);
	return refuse(name, err);
}

bool fl_pt_reader_extent(const struct fl_reader *reader, u64 *first, u64 *last)
{
	return false;
}

static bool is_raw_pt(const struct fl_source *source, const struct fl_read_options *options)
{
	static const char psb[] = "\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202";

	return memmem(source->data, FL_MIN(source->size, FL_RAW_PT_SYNC_WITHIN), psb, strlen(psb));
}

static enum fl_status create_raw(const struct fl_source *source,
				 const struct fl_read_options *options, struct fl_reader **reader,
				 struct fl_error *err)
{
	return refuse(source->name, err);
}

const struct fl_format fl_format_raw_pt = { is_raw_pt, create_raw };

#endif
