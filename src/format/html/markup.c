// SPDX-License-Identifier: GPL-2.0
#include "format/html/markup.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "view/describe.h"

void html_text(FILE *out, const char *raw)
{
	char *text = text_visible(raw);

	for (const char *at = text; *at;) {
		size_t length = strcspn(at, "<>&\"'");

		fwrite_unlocked(at, 1, length, out);
		at += length;
		if (*at)
			fprintf(out, "&#%d;", *at++);
	}
	free(text);
}

void html_text_and_free(FILE *out, char *raw)
{
	html_text(out, raw ? raw : "-");
	free(raw);
}

void html_row_name(FILE *out, const struct row *row, unsigned int by)
{
	fputs("<bdi>", out);
	html_text_and_free(out, describe_work(row->work));
	fprintf(out, "</bdi> <small>%s", class_name(row->work->class));
	html_text_and_free(out, describe_keys(row, by));
	fputs("</small>", out);
}

bool html_is_charted(const struct work *work, unsigned int classes)
{
	/* A part is inside its parent's time, so it is drawn only if parts are all there is. */
	if (work_is_part(work))
		return !(classes & (~classes_with(CAN_BE_PART) | CLASS_BIT(work->parent.class)));
	if (class_has(work->class, IS_KERNEL_WORK))
		return true;
	/* Tasks would dwarf kernel work, so they are drawn only alone, and idle never. */
	return classes == CLASS_BIT(work->class) && work->number != 0;
}
