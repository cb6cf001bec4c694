// SPDX-License-Identifier: GPL-2.0
#include "tui/profile.h"

#include <inttypes.h>

#include "view/hot_paths.h"
#include "view/units.h"

#define PATH_PERCENT 3

static void draw_figure(struct pen *pen, const struct row *row, enum profile_figure figure)
{
	static const char *const titles[NR_PROFILE_FIGURES] = { "CPU time", "Sleep", "Delay" };
	uint64_t whole_ns = profile_width_ns(row->profile, figure);
	uint64_t samples = profile_samples(row->profile, figure);
	struct hot_paths paths =
		hot_paths_find(row->profile, figure, whole_ns / 100 * PATH_PERCENT);

	pen_printf(pen, INK_STRONG, "%s, %s", titles[figure], format_ns(NUMBER_BUFFER, whole_ns));
	if (figure != PROFILE_SLEEP)
		pen_printf(pen, INK_FAINT, " in %" PRIu64 " sample%s", samples,
			   samples == 1 ? "" : "s");
	pen_newline(pen);
	for (size_t i = 0; i < paths.count; i++) {
		pen_printf(pen, class_ink(row->work->class), "%4.0f%%  ",
			   100.0 * (double)paths.all[i].ns / (double)whole_ns);
		pen_text_and_free(pen, INK_PLAIN,
				  hot_path_describe(&paths.all[i], figure, pen_room(pen)));
		pen_newline(pen);
	}
	hot_paths_free(&paths);
}

void profile_draw(struct page *page, const struct row *row)
{
	struct pen *pen = page_banner(page);
	bool any = false;

	for_each_figure(figure) {
		if (profile_width_ns(row->profile, figure)) {
			draw_figure(pen, row, figure);
			any = true;
		}
	}
	if (!any)
		pen_wrap(pen, INK_FAINT, "It has no profile in this interval.");
}
