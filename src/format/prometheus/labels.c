// SPDX-License-Identifier: GPL-2.0
#include "format/prometheus/labels.h"

#include <stdlib.h>

#include "util/buffer.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/units.h"

static void put(struct buffer *labels, const char *name, const char *value)
{
	char *visible;

	/* To Prometheus an empty label is the same as none, so leave it out. */
	if (!value || !*value)
		return;
	visible = text_is_plain(value) ? NULL : text_visible(value);
	buffer_put(labels, ",");
	buffer_put(labels, name);
	buffer_put(labels, "=\"");
	for (const char *at = visible ? visible : value; *at; at++) {
		if (*at == '"' || *at == '\\')
			buffer_put(labels, "\\");
		buffer_add(labels, at, 1);
	}
	buffer_put(labels, "\"");
	free(visible);
}

static char *finish(struct buffer *labels)
{
	buffer_add(labels, "", 1);
	return labels->data;
}

char *labels_one(const char *name, const char *value)
{
	struct buffer labels = { 0 };

	put(&labels, name, value);
	return finish(&labels);
}

static void put_keys(struct buffer *labels, const struct work *work, unsigned int keys)
{
	for_each_key(key, keys) {
		char *value = describe_exact_value(work, key);

		put(labels, key->member, value);
		free(value);
	}
}

char *labels_of(const struct work *work, int cpu, unsigned int by, const char *state)
{
	struct buffer labels = { 0 };

	buffer_put(&labels, "class=\"");
	buffer_put(&labels, class_name(work->class));
	buffer_put(&labels, "\"");
	put(&labels, "name", work->name);
	/* A device that is really called "(other)" must not share the overflow row's series. */
	if (work_is_named_other(work) && !work->other)
		put(&labels, "overflow", "false");
	if (work->number != NO_NUMBER)
		put(&labels, "number", format_fixed(NUMBER_BUFFER, work->number, 0));
	put(&labels, "module", work->module);
	put_keys(&labels, work, BY_SUMS);
	put(&labels, "driver", work->driver);
	put(&labels, "local", work->is_local ? "true" : NULL);
	if (work_is_part(work)) {
		put(&labels, "parent_class", class_name(work->parent.class));
		put(&labels, "parent", work->parent.name);
	}
	if ((by & BY_CPU) && cpu >= 0)
		put(&labels, "cpu", format_fixed(NUMBER_BUFFER, cpu, 0));
	put_keys(&labels, work, by & BY_BLAME);
	put(&labels, "state", state);
	return finish(&labels);
}
