// SPDX-License-Identifier: GPL-2.0
/* The lines above the table: the title, the filters, the totals, and work that is stuck. */
#include "tui/draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tui/actions.h"
#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/filter.h"
#include "view/pauses.h"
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

static void put_left_and_free(struct pen *pen, enum ink ink, char *text)
{
	if ((int)strlen(text) + 2 <= pen_room(pen))
		pen_printf(pen, ink, "  %s", text);
	free(text);
}

static char *describe_span(const struct ui *ui)
{
	uint64_t ns = ui_interval(ui)->elapsed_ns, period_ns = ui->player->period_ns;
	/*
	 * Show the nominal period if it is close, or this would flicker between 999 ms and 1.0 s.
	 */
	bool on_time = MAX(ns, period_ns) - MIN(ns, period_ns) < period_ns / 50;
	const char *length = format_ns(NUMBER_BUFFER, on_time ? period_ns : ns);

	if (!ui->player->wants_sum)
		return xasprintf("last %s", length);
	if (ui->player->sum_seq < ui->player->seq)
		return xasprintf("adding up: %s", length);
	return xasprintf("total of %s", length);
}

static char *describe_position(const struct player *player)
{
	if (player->nr_intervals)
		return xasprintf("replay %ld/%ld", player->seq + 1, player->nr_intervals);
	return xasprintf("replay %ld", player->seq + 1);
}

/* In order of importance, as a narrow screen has room for the first few only. */
static void draw_state(const struct ui *ui, struct pen *pen)
{
	const struct player *player = ui->player;
	const struct interval *latest = &player->latest;
	int nr_cpus = cpus_count(&latest->online);

	if (player->paused)
		pen_right_and_free(pen, INK_NOTICE, xstrdup(" PAUSED "));
	if (player_is_replay(player))
		pen_right_and_free(pen, INK_ACCENT, describe_position(player));
	pen_right_and_free(pen, player->wants_sum ? INK_ACCENT : INK_PLAIN, describe_span(ui));
	put_left_and_free(pen, INK_STRONG, text_printable(latest->host));
	put_left_and_free(pen, INK_PLAIN,
			  xstrdup(format_time_of_day(NUMBER_BUFFER, latest,
						     latest->start_ns + latest->elapsed_ns)));
	put_left_and_free(pen, INK_FAINT, xasprintf("%d CPU%s", nr_cpus, nr_cpus == 1 ? "" : "s"));
	put_left_and_free(pen, INK_FAINT, xasprintf("Linux %s", latest->kernel));
}

void title_draw(const struct ui *ui, struct pen *pen)
{
	struct pen line = *pen;

	if (pen_room(pen) >= WIDTH_FOR_BRAND || ui->player->seq < 0)
		pen_text(&line, INK_BRAND, " kworkbpf ");
	if (ui->player->seq < 0)
		put_left_and_free(&line, INK_FAINT, xstrdup("starting"));
	else
		draw_state(ui, &line);
	pen_newline(pen);
}

/* The first NR_TOTAL_FILTERS narrow the totals. The one that is typed narrows only the table. */
enum {
	FILTER_CPUS,
	FILTER_NAMES,
	FILTER_SAVED_NAMES,
	FILTER_PIDS,
	FILTER_CGROUP,
	FILTER_CLASSES,
	NR_TOTAL_FILTERS,
	FILTER_TYPED = NR_TOTAL_FILTERS,
	NR_FILTERS,
};

/* Classes count as a filter once one that is traced by default is missing. */
static char *describe_classes(const struct ui *ui)
{
	unsigned int shown = ui_classes(ui), companions = companion_classes(ALL_CLASSES);
	char *text = xstrdup("");

	if (!(classes_with(IS_DEFAULT) & ~companions & ~shown))
		return text;
	for_each_class(class, shown & ~companion_classes(shown))
		text_append(&text, *text ? ",%s" : " -k %s", class_name(class));
	return text;
}

/* -n on a saved file narrows whatever -n the file was saved with. */
static char *describe_saved_names(const struct ui *ui)
{
	char *names = describe_filters(&(struct scope){ .names = ui->player->latest.scope.names });
	bool applies = *names && player_is_replay(ui->player) && ui->config->scope.names.count;
	char *text = applies ? xasprintf(" saved with%s", names) : xstrdup("");

	free(names);
	return text;
}

/* Fills in printable text for each filter, which is empty if that filter is not in force. */
static void list_filters(const struct ui *ui, char *texts[NR_FILTERS])
{
	const struct scope *scope = &ui->scope;

	texts[FILTER_CPUS] = describe_filters(&(struct scope){ .cpus = scope->cpus });
	texts[FILTER_NAMES] = describe_filters(&(struct scope){ .names = scope->names });
	texts[FILTER_SAVED_NAMES] = describe_saved_names(ui);
	texts[FILTER_PIDS] =
		describe_filters(&(struct scope){ .pids = scope->pids, .nr_pids = scope->nr_pids });
	texts[FILTER_CGROUP] = describe_filters(&(struct scope){ .cgroup = scope->cgroup });
	texts[FILTER_CLASSES] = describe_classes(ui);
	texts[FILTER_TYPED] = *ui->filter ? xasprintf(" /%s", ui->filter) : xstrdup("");
	for (int i = 0; i < NR_FILTERS; i++) {
		char *raw = texts[i];

		texts[i] = text_printable(raw);
		free(raw);
	}
}

static bool totals_are_filtered(const struct ui *ui)
{
	char *texts[NR_FILTERS];
	bool filtered = false;

	list_filters(ui, texts);
	for (int i = 0; i < NR_FILTERS; i++) {
		filtered |= i < NR_TOTAL_FILTERS && *texts[i];
		free(texts[i]);
	}
	return filtered;
}

/* The width of all the filters, if each is cut to the limit. */
static int filters_width(const int widths[NR_FILTERS], int limit)
{
	int sum = 0;

	for (int i = 0; i < NR_FILTERS; i++)
		sum += MIN(widths[i], limit);
	return sum;
}

void filters_draw(const struct ui *ui, struct pen *pen)
{
	char *texts[NR_FILTERS];
	int widths[NR_FILTERS], limit = pen_room(pen);
	bool any;

	list_filters(ui, texts);
	for (int i = 0; i < NR_FILTERS; i++)
		widths[i] = text_width(texts[i]);
	any = filters_width(widths, 1);
	if (any)
		pen_text(pen, INK_NOTICE, " FILTER ");
	/* The longest are cut first, so that a long list of names cannot hide another filter. */
	while (filters_width(widths, limit) > pen_room(pen))
		limit--;
	for (int i = 0; i < NR_FILTERS; i++) {
		pen_text_and_free(pen, INK_STRONG, text_cut(texts[i], limit));
		free(texts[i]);
	}
	if (any)
		pen_newline(pen);
}

static const char *percent_of(char *buffer, const struct view *view, uint64_t ns)
{
	return format_percent(buffer, view_percent(view, ns));
}

/* The totals of the classes are also the legend for the colours of the CPU bars. */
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

	pen_text(pen, INK_PLAIN, totals_are_filtered(ui) ? " Filtered work " : " Kernel work ");
	pen_printf(pen, INK_STRONG, "%s%%",
		   percent_of(NUMBER_BUFFER, &ui->view, ui->view.total.work_ns));
	if (has_room)
		pen_text(pen, INK_PLAIN, " of one CPU");
	draw_class_totals(ui, pen);
}

void totals_draw(const struct ui *ui, struct pen *pen)
{
	bool complete = interval_is_complete(&ui->view.interval);
	double steal = notable_steal_percent(&ui->view.interval);
	struct pen line = *pen;

	/* Steal takes its room first, since it changes what every other figure means. */
	if (steal)
		pen_right_and_free(&line, INK_WARNING,
				   xasprintf(" steal %s%%", format_percent(NUMBER_BUFFER, steal)));
	if (ui->view.total.work_ns || has_kernel_totals(ui))
		draw_total(ui, &line);
	else
		pen_text(&line, INK_FAINT, " Tasks and parts are in no total.");
	line.x++;
	if (complete)
		pen_right_and_free(&line, INK_FAINT, xstrdup("no losses"));
	pen_newline(pen);
	if (!complete) {
		pen_text(pen, INK_NOTICE, " LOSSES ");
		pen->x++;
		pen_text_and_free(pen, INK_WARNING, describe_losses(&ui->view.interval));
		pen_newline(pen);
	}
}

/* In the unit of the totals above it, so that a reader sees how much is not kernel work. */
void cpu_time_draw(const struct ui *ui, struct pen *pen)
{
	struct cpu_time time = interval_cpu_time(&ui->view.interval);
	const struct {
		const char *name;
		uint64_t ns;
	} parts[] = { { "user", time.user_ns },
		      { "system", time.system_ns },
		      { "idle", time.idle_ns },
		      { "steal", time.steal_ns } };

	if (!cpu_time_total_ns(&time))
		return;
	pen_text(pen, INK_PLAIN, " CPU time");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		pen_printf(pen, INK_FAINT, "  %s ", parts[i].name);
		pen_printf(pen, INK_PLAIN, "%s%%",
			   percent_of(NUMBER_BUFFER, &ui->view, parts[i].ns));
	}
	pen_newline(pen);
}

void flight_draw(struct pen *pen, const struct flight *flight)
{
	pen_text(pen, INK_ALARM, flight->state == FLIGHT_RUNNING ? " STUCK " : " STARVED ");
	pen->x++;
	pen_text_and_free(pen, INK_DANGER, describe_flight(flight));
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
			pen_right_and_free(&line, INK_ALARM,
					   xasprintf(" and %d more ", count - drawn));
		flight_draw(&line, &interval->flights[i]);
		ui_add_hotspot(ui, &line, line.box.left, act_open_stuck, (int)i);
		pen_newline(pen);
	}
}
