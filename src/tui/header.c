// SPDX-License-Identifier: GPL-2.0
/* The lines of text above the table: the title, the totals, and work that is stuck. */
#include "tui/draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tui/actions.h"
#include "util/base.h"
#include "util/text.h"
#include "view/label.h"
#include "view/units.h"

#define WIDTH_FOR_BRAND 50
#define WIDTH_FOR_UNIT 90

char *format_time_of_day(char *buffer, const struct interval *interval, uint64_t ns)
{
	time_t seconds = (time_t)((interval->start_unix_ns + (ns - interval->start_ns)) / NS_PER_S);
	struct tm time;

	strftime(buffer, NUMBER_LEN, "%T", localtime_r(&seconds, &time));
	return buffer;
}

static void put_left(struct pen *pen, enum ink ink, char *text)
{
	if ((int)strlen(text) + 2 <= pen_room(pen))
		pen_printf(pen, ink, "  %s", text);
	free(text);
}

static char *describe_span(const struct ui *ui)
{
	uint64_t ns = ui_interval(ui)->elapsed_ns, period_ns = ui->deck->period_ns;
	/* Or a steady refresh would flicker between "999 ms" and "1.0 s". */
	bool on_time = MAX(ns, period_ns) - MIN(ns, period_ns) < period_ns / 50;
	const char *length = format_ns(NUMBER_BUFFER, on_time ? period_ns : ns);

	if (!ui->deck->wants_sum)
		return xasprintf("last %s", length);
	if (ui->deck->sum_tick < ui->deck->tick)
		return xasprintf("adding up: %s", length);
	return xasprintf("total of %s", length);
}

static char *describe_position(const struct deck *deck)
{
	if (deck->nr_ticks)
		return xasprintf("replay %ld/%ld", deck->tick + 1, deck->nr_ticks);
	return xasprintf("replay %ld", deck->tick + 1);
}

/* In order of importance, as a narrow screen has room for the first few only. */
static void draw_state(const struct ui *ui, struct pen *pen)
{
	const struct deck *deck = ui->deck;
	const struct interval *latest = &deck->latest;
	int nr_cpus = cpus_count(&latest->online);

	if (deck->paused)
		pen_take_right(pen, INK_NOTICE, xstrdup(" PAUSED "));
	if (deck_is_replay(deck))
		pen_take_right(pen, INK_ACCENT, describe_position(deck));
	pen_take_right(pen, deck->wants_sum ? INK_ACCENT : INK_PLAIN, describe_span(ui));
	if (*ui->filter)
		pen_take_right(pen, INK_NOTICE, xasprintf(" /%s ", ui->filter));
	put_left(pen, INK_STRONG, text_printable(latest->host));
	put_left(pen, INK_PLAIN,
		 xstrdup(format_time_of_day(NUMBER_BUFFER, latest,
					    latest->start_ns + latest->elapsed_ns)));
	put_left(pen, INK_FAINT, xasprintf("%d CPU%s", nr_cpus, nr_cpus == 1 ? "" : "s"));
	put_left(pen, INK_FAINT, xasprintf("Linux %s", latest->kernel));
}

void title_draw(const struct ui *ui, struct pen *pen)
{
	struct pen line = *pen;

	if (pen_room(pen) >= WIDTH_FOR_BRAND || ui->deck->tick < 0)
		pen_text(&line, INK_BRAND, " kworkbpf ");
	if (ui->deck->tick < 0)
		put_left(&line, INK_FAINT, xstrdup("starting"));
	else
		draw_state(ui, &line);
	pen_newline(pen);
}

static const char *percent_of(char *buffer, const struct view *view, uint64_t ns)
{
	return format_percent(buffer, view_percent(view, ns));
}

/* The classes' totals are also the key to the meters. */
static void draw_class_totals(const struct ui *ui, struct pen *pen)
{
	const struct view *view = &ui->view;
	unsigned int classes = ui_classes(ui) & KERNEL_CLASSES;

	for_each_class(class, classes) {
		uint64_t ns = view->total.class_ns[class];
		const char *percent = percent_of(NUMBER_BUFFER, view, ns);

		if (!ns && !class_has(class, IS_DEFAULT))
			continue;
		if ((int)(strlen(class_name(class)) + strlen(percent)) + 5 > pen_room(pen))
			return;
		pen_printf(pen, class_ink(class), "  %s %s ", class_glyph(class),
			   class_name(class));
		pen_text(pen, INK_PLAIN, percent);
	}
}

static void draw_total(const struct ui *ui, struct pen *pen)
{
	bool has_room = pen_room(pen) >= WIDTH_FOR_UNIT;

	pen_text(pen, INK_PLAIN, " Kernel work ");
	pen_printf(pen, INK_STRONG, "%s%%",
		   percent_of(NUMBER_BUFFER, &ui->view, ui->view.total.work_ns));
	if (has_room)
		pen_text(pen, INK_PLAIN, " of one CPU");
	draw_class_totals(ui, pen);
}

void totals_draw(const struct ui *ui, struct pen *pen)
{
	const struct losses *lost = &ui->view.interval.lost;
	struct pen line = *pen;

	if (ui->view.total.work_ns || meters_apply(ui))
		draw_total(ui, &line);
	else
		pen_text(&line, INK_FAINT, " Tasks and parts are in no total.");
	line.x++;
	if (!losses_any(lost))
		pen_take_right(&line, INK_FAINT, xstrdup("no losses"));
	pen_newline(pen);
	if (losses_any(lost)) {
		pen_text(pen, INK_NOTICE, " LOSSES ");
		pen->x++;
		pen_take(pen, INK_WARNING, label_losses(lost));
		pen_newline(pen);
	}
}

void flight_draw(struct pen *pen, const struct flight *flight)
{
	pen_text(pen, INK_ALARM, flight->state == FLIGHT_RUNNING ? " STUCK " : " STARVED ");
	pen->x++;
	pen_take(pen, INK_DANGER, label_flight(flight));
}

void stuck_draw(struct ui *ui, struct pen *pen, int max_lines)
{
	const struct interval *interval = &ui->view.interval;
	int count = 0, drawn = 0;

	for (size_t i = 0; i < interval->nr_flights; i++)
		count += flight_is_stuck(&interval->flights[i]);
	for (size_t i = 0; i < interval->nr_flights && drawn < max_lines; i++) {
		struct pen line = *pen;

		if (!flight_is_stuck(&interval->flights[i]))
			continue;
		if (++drawn == max_lines && count > drawn && pen_room(pen) >= WIDTH_FOR_BRAND)
			pen_take_right(&line, INK_ALARM, xasprintf(" and %d more ", count - drawn));
		flight_draw(&line, &interval->flights[i]);
		ui_add_hotspot(ui, &line, line.box.left, act_open_stuck, (int)i);
		pen_newline(pen);
	}
}
