// SPDX-License-Identifier: GPL-2.0
/* The help page and the bottom line: both are drawn from the table of keys. */
#include "tui/draw.h"

#include <string.h>

#include "tui/keys.h"
#include "tui/page.h"
#include "util/base.h"
#include "util/text.h"

#define KEYS_WIDTH 9
#define KEYS_NAMED 2

static const char *const notes[] = {
	"The bars show each CPU's time in kernel work, stacked by class. They scale to the busiest "
	"CPU. When CPUs are many, each is one cell of a heat map.",
	"HISTORY is a row's CPU time in recent intervals, against its own peak or 2 % of all "
	"kernel work, whichever is more. A row that has gone quiet is faint.",
	"Work that has run for 1 s or waited for 100 ms is pinned above the table.",
	"Click a heading to sort, and a row to select it and then open it. Hold Shift to select "
	"text.",
};

static bool is_helpful(const struct binding *binding, const struct ui *ui)
{
	return binding->help && binding_applies(binding, ui, MODE_TABLE);
}

static void draw_binding(struct pen *pen, const struct binding *binding)
{
	for (int i = 0; i < KEYS_NAMED && binding->keys[i]; i++)
		pen_printf(pen, INK_STRONG, "%s ", keys_name(binding->keys[i]));
	pen->x = pen->box.left + KEYS_WIDTH - 1;
	pen_text(pen, INK_PLAIN, binding->help);
	pen_newline(pen);
}

bool help_draw(struct ui *ui, struct box box)
{
	const struct binding *binding;
	struct pen *pen = NULL;
	struct page page;
	int count = 0, drawn = 0;

	for (size_t i = 0; (binding = binding_at(i)); i++)
		count += is_helpful(binding, ui);
	page_begin(&page, box, &ui->page);
	for (size_t i = 0; (binding = binding_at(i)); i++) {
		if (!is_helpful(binding, ui))
			continue;
		if (!pen || drawn == (count + 1) / 2)
			pen = page_panel(&page, pen ? "More keys" : "Keys");
		draw_binding(pen, binding);
		drawn++;
	}
	pen = page_banner(&page);
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		pen_wrap(pen, INK_PLAIN, notes[i]);
	return page_end(&page);
}

static void draw_captions(struct ui *ui, struct pen *pen)
{
	const struct binding *binding;

	for (size_t i = 0; (binding = binding_at(i)); i++) {
		const char *key = keys_name(binding->keys[0]);
		int left = pen->x + 1;

		if (!binding->caption || !binding_applies(binding, ui, ui->mode))
			continue;
		if ((int)(strlen(key) + strlen(binding->caption)) + 2 > pen_room(pen))
			return;
		pen->x++;
		pen_printf(pen, INK_ACCENT, "%s ", key);
		pen_text(pen, INK_PLAIN, binding->caption);
		ui_add_hotspot(ui, pen, left, binding->action, binding->argument);
		pen->x++;
	}
}

/* If the text is too long, its end is shown, because that is where the user is typing. */
static void draw_prompt(struct pen *pen, const char *caption, const char *text)
{
	pen_text(pen, INK_BRAND, caption);
	pen->x++;
	while (*text && ((*text & 0xc0) == 0x80 || text_width(text) >= pen_room(pen)))
		text++;
	pen_text(pen, INK_STRONG, text);
	pen_repeat(pen, INK_SELECTED, " ", 1);
	pen->x += 2;
}

void footer_draw(struct ui *ui, struct pen *pen)
{
	if (ui->mode == MODE_FILTER) {
		draw_prompt(pen, " Filter ", ui->filter);
	} else if (ui->mode == MODE_SAVE) {
		draw_prompt(pen, " Save as ", ui->path);
	} else if (clock_ns(CLOCK_MONOTONIC) < ui->message_until_ns) {
		pen_fill(pen, INK_NOTICE);
		pen_printf(pen, INK_NOTICE, " %s", ui->message);
		return;
	}
	draw_captions(ui, pen);
}
