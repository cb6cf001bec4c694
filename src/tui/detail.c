// SPDX-License-Identifier: GPL-2.0
/* The selected row in detail: its distributions, and its work's CPUs, parts and splits. */
#include "tui/draw.h"

#include <stdlib.h>
#include <string.h>

#include "model/vectors.h"
#include "tui/affinity.h"
#include "tui/chart.h"
#include "tui/page.h"
#include "tui/profile.h"
#include "util/base.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/describe.h"
#include "view/filter.h"
#include "view/kernel_counts.h"
#include "view/pauses.h"
#include "view/units.h"

#define MAX_SHARES 8
#define NUMBERS_WIDTH 15
#define HEIGHT_FOR_TALL_CHARTS 26
#define HISTORY_HEIGHT 3

struct detail {
	const struct ui *ui;
	const struct tree_line *line;
	const struct work *work; /* without its splits */
	struct interval family;	 /* its rows and its parts', with every split */
	struct page page;
};

static void gather_family(struct detail *detail)
{
	const struct interval *interval = ui_interval(detail->ui);
	const struct work *chosen = detail->work;

	interval_add_header(&detail->family, interval);
	for_each_row(row, interval) {
		const struct work_ref *parent = &row->work->parent;
		bool is_part = parent->name && chosen->name && !work_is_part(chosen) &&
			       parent->class == chosen->class &&
			       !strcmp(parent->name, chosen->name);

		if ((is_part || ui_is_same_work(detail->ui, row->work, chosen)) &&
		    scope_has_cpu(&detail->ui->scope, row->cpu) &&
		    (chosen->name || filter_work(&detail->ui->scope, row->work)))
			row_add(interval_row(&detail->family, row->work, row->cpu), row);
	}
}

/* The family's rows of these classes, split by one key, largest first. */
static void view_family(struct view *view, const struct detail *detail, unsigned int classes,
			unsigned int key)
{
	struct scope scope = {
		.classes = classes,
		.by = key | (detail->ui->scope.by & BY_SUMS),
	};

	view_build(view, &detail->family, &scope, NULL);
}

/* Draws a column's value followed by the words, unless the value is zero or unknown. */
static void draw_fact(struct pen *pen, const struct detail *detail, enum column_id id,
		      const char *words)
{
	const struct column *column = column_at(id);
	const struct row *row = detail->line->row;
	char *value = cell_format(column, &detail->ui->view, row);

	if (cell_number(column, &detail->ui->view, row) > 0 || column->unit == UNIT_PERCENT) {
		if (pen->x > pen->box.left && text_width(value) + text_width(words) > pen_room(pen))
			pen_newline(pen);
		pen_text(pen, INK_STRONG, value);
		pen_text(pen, INK_PLAIN, words);
		pen->x += 3;
	}
	free(value);
}

static void draw_name(struct pen *pen, const struct detail *detail)
{
	const struct row *row = detail->line->row;
	const struct work *work = row->work;
	struct pen bar = { .box = detail->page.box, .y = pen->y, .x = detail->page.box.left };

	pen->override = INK_HEADING;
	pen_fill(&bar, INK_HEADING);
	pen_printf(pen, INK_PLAIN, "%s ", class_name(work->class));
	pen_text_and_free(pen, INK_PLAIN, describe_work(work));
	pen_text_and_free(pen, INK_PLAIN, describe_keys(row, detail->ui->scope.by));
	if (vector_words(work))
		pen_printf(pen, INK_PLAIN, ": %s", vector_words(work));
	pen->override = INK_PLAIN;
	pen_newline(pen);
}

static void draw_affinity(struct pen *pen, const struct work *work)
{
	char *affinity = affinity_describe(work);

	if (affinity) {
		pen_text(pen, INK_PLAIN, "Affinity: ");
		pen_text_and_free(pen, INK_STRONG, affinity);
		pen_newline(pen);
	}
}

static void draw_device(struct pen *pen, const struct detail *detail)
{
	const struct work *work = detail->work;
	char *gpes = work_is_acpi(work) ? describe_gpes(&detail->ui->view.interval) : NULL;

	if (work->device) {
		pen_text(pen, INK_PLAIN, "Device: ");
		pen_text(pen, INK_STRONG, work->device);
		if (work->driver)
			pen_printf(pen, INK_PLAIN, ", driver %s", work->driver);
		pen_newline(pen);
	}
	if (gpes)
		pen_wrap(pen, INK_PLAIN, gpes);
	free(gpes);
}

static void draw_flights(struct pen *pen, const struct detail *detail)
{
	const struct interval *interval = &detail->ui->view.interval;
	int length;

	for (size_t i = 0; i < interval->nr_flights; i++) {
		const struct flight *flight = &interval->flights[i];

		if (!flight_is_stuck(flight) ||
		    !ui_is_same_work(detail->ui, flight->work, detail->work))
			continue;
		flight_draw(pen, flight);
		pen_newline(pen);
		for_each_frame(frame, length, flight->stack) {
			pen_text(pen, INK_FAINT,
				 frame == flight->stack ? "  asleep in " : "       from ");
			pen_printf(pen, INK_PLAIN, "%.*s", length, frame);
			pen_newline(pen);
		}
	}
}

#define EXTRA_FACT(constant, class, slot, flags, name, heading, help, metric_help, phrase) \
	{ COL_##constant, phrase },

static void draw_summary(struct detail *detail)
{
	/* clang-format off */
	static const struct {
		enum column_id id;
		const char *words;
	} facts[] = {
		{ COL_PERCENT, "% of a CPU" },
		{ COL_RATE, " a second" },
		{ COL_COUNT, " in all" },
		{ COL_CPU, " of CPU time" },
		CLASS_EXTRAS(EXTRA_FACT)
		{ COL_SQUEEZED, " squeezed" },
		{ COL_DROPPED, " dropped" },
		{ COL_WAKEUPS, " woke an idle CPU" },
		{ COL_LINES, " lines" },
	};
	/* clang-format on */
	struct pen *pen = page_banner(&detail->page);

	draw_name(pen, detail);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (facts[i].words)
			draw_fact(pen, detail, facts[i].id, facts[i].words);
	pen_newline(pen);
	if (!player_is_replay(detail->ui->player))
		draw_affinity(pen, detail->work);
	draw_device(pen, detail);
	draw_flights(pen, detail);
}

static void draw_statistics(struct pen *pen, const struct figure *figure)
{
	static const char *const names[] = { "avg", "p50", "p99", "p99.9" };
	static const unsigned int per_mille[] = { 0, 500, 990, 999 };
	int width = pen_room(pen) / (int)ARRAY_SIZE(names);
	struct pen below = *pen;

	pen_newline(&below);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		uint64_t ns =
			i ? figure_percentile_ns(figure, per_mille[i]) : figure_avg_ns(figure);

		pen_field(pen, INK_FAINT, -width, names[i]);
		pen_field(&below, INK_STRONG, -width, format_ns(NUMBER_BUFFER, ns));
	}
	*pen = below;
	pen_newline(pen);
}

static void draw_worst(struct pen *pen, const struct detail *detail, const struct maximum *max)
{
	pen_text(pen, INK_FAINT, "worst  ");
	pen_text(pen, max->ns >= NS_PER_MS ? INK_WARNING : INK_STRONG,
		 format_ns(NUMBER_BUFFER, max->ns));
	pen_printf(pen, INK_PLAIN, " at %s",
		   format_time_of_day(NUMBER_BUFFER, &detail->family, max->start_ns));
	if (max->cpu != NO_CPU)
		pen_printf(pen, INK_PLAIN, " on CPU %d", max->cpu);
	pen_newline(pen);
}

/* Draws a line under the worst case, unless the name is NULL, and frees the name. */
static void draw_role(struct pen *pen, const char *role, char *name)
{
	if (!name)
		return;
	pen_printf(pen, INK_PLAIN, "       %s ", role);
	pen_text_and_free(pen, INK_STRONG, name);
	pen_newline(pen);
}

static void draw_displaced(struct pen *pen, const struct task *task)
{
	draw_role(pen, task->pid ? "displacing" : "after", describe_task(task));
}

static void draw_holder(struct pen *pen, const struct detail *detail, const struct row *row)
{
	const struct maximum *max = &row->delay.max;
	char *stack = describe_holder_stack(max->holder);

	draw_role(pen, "behind", describe_holder(max->holder));
	if (stack) {
		pen_text(pen, INK_PLAIN, "       in ");
		pen_wrap(pen, INK_FAINT, stack);
	}
	free(stack);
	if (!max->holder)
		draw_displaced(pen, &max->task);
	if (row_is_timer_interrupt(row)) {
		char *causes = describe_timer_causes(&detail->family, max->cpu);

		pen_wrap(pen, INK_FAINT, causes);
		free(causes);
	}
}

static void draw_figure(struct detail *detail, const char *title, const struct row *row,
			const struct figure *figure)
{
	struct pen *pen = page_panel(&detail->page, title);
	bool tall = pen->box.bottom - pen->box.top >= HEIGHT_FOR_TALL_CHARTS;

	if (!figure->count) {
		pen_wrap(pen, INK_FAINT, "None was measured.");
		return;
	}
	chart_histogram(pen, class_ink(detail->work->class), figure, tall ? 6 : 3);
	draw_statistics(pen, figure);
	draw_worst(pen, detail, &figure->max);
	if (figure == &row->delay)
		draw_holder(pen, detail, row);
	else
		draw_displaced(pen, &figure->max.task);
}

/* Draws one line of a breakdown of whole_ns, and frees the name. */
static void draw_share(struct pen *pen, enum ink ink, char *name, int name_width, uint64_t ns,
		       uint64_t whole_ns)
{
	pen_field(pen, INK_PLAIN, -name_width, name ?: "(unknown)");
	pen->x++;
	chart_bar(pen, ink, (double)ns, (double)whole_ns, pen_room(pen) - NUMBERS_WIDTH + 1);
	pen_field(pen, INK_STRONG, 7, format_ns(NUMBER_BUFFER, ns));
	pen_printf(pen, INK_PLAIN, "%6s%%",
		   format_percent(NUMBER_BUFFER,
				  whole_ns ? 100.0 * (double)ns / (double)whole_ns : 0));
	pen_newline(pen);
	free(name);
}

static char *describe_line(const struct tree_line *line, const struct by_key *key)
{
	if (key && key->bit == BY_CPU)
		return xasprintf("CPU %d", line->row->cpu);
	if (key)
		return describe_value(line->row->work, key);
	return line->kind == LINE_OWN ? xstrdup(OWN_NAME) : describe_work(line->row->work);
}

/* Cgroups differ at their ends, so a long one loses its beginning. */
static char *describe_within(const struct tree_line *line, const struct by_key *key, int width)
{
	char *raw = describe_line(line, key), *printable, *cut;

	if (!raw || !key || key->type != VALUE_CGROUP)
		return raw;
	printable = text_printable(raw);
	cut = text_cut_left(printable, width);
	free(printable);
	free(raw);
	return cut;
}

/* Two stacks may differ in any frame, so they are shown in full. */
static void draw_stack(struct pen *pen, const struct work *work, const struct by_key *key)
{
	char *stack = work->blame.other ? NULL : describe_value(work, key);

	if (stack) {
		pen->x += 2;
		pen_wrap(pen, INK_FAINT, stack);
	}
	free(stack);
}

/*
 * Draws a breakdown of CPU time. Lines are named by the --by key, or by their work if it is NULL.
 * If there are too many, the smallest are summed in one line.
 */
static void draw_shares(struct detail *detail, const char *title, const struct tree_line *lines,
			size_t count, const struct by_key *key)
{
	size_t shown = count > MAX_SHARES ? MAX_SHARES - 1 : count;
	int width = shown < count ? (int)strlen("1000 more") : 0;
	uint64_t whole_ns = 0, rest_ns = 0;
	struct pen *pen = page_panel(&detail->page, title);

	for (size_t i = 0; i < count; i++) {
		whole_ns += lines[i].cpu_ns;
		rest_ns += i < shown ? 0 : lines[i].cpu_ns;
	}
	for (size_t i = 0; i < shown; i++) {
		char *name = describe_line(&lines[i], key);

		width = MAX(width, text_width(name ?: "(unknown)"));
		free(name);
	}
	width = MAX(MIN(width, pen_room(pen) - NUMBERS_WIDTH - 4), 1);
	for (size_t i = 0; i < shown; i++) {
		draw_share(pen, class_ink(lines[i].row->work->class),
			   describe_within(&lines[i], key, width), width, lines[i].cpu_ns,
			   whole_ns);
		if (key && key->type == VALUE_STACK)
			draw_stack(pen, lines[i].row->work, key);
	}
	if (shown < count)
		draw_share(pen, INK_FAINT, xasprintf("%zu more", count - shown), width, rest_ns,
			   whole_ns);
}

/* draw_shares() for the lines of a view, less the first few. */
static void draw_view(struct detail *detail, const char *title, const struct view *view,
		      size_t skip, const struct by_key *key)
{
	struct tree tree = tree_of(view, true);

	if (tree.nr_lines > skip)
		draw_shares(detail, title, tree.lines + skip, tree.nr_lines - skip, key);
	free(tree.lines);
}

/* Uses each row's per-CPU shares, which a file has even if it was saved without --by cpu. */
static void draw_cpus(struct detail *detail)
{
	struct view view = { 0 };

	for_each_row(row, &detail->family) {
		if (!ui_is_same_work(detail->ui, row->work, detail->work))
			continue;
		for (size_t i = 0; i < row->nr_shares; i++)
			interval_row(&view.interval, detail->work, row->shares[i].cpu)->cpu_ns +=
				row->shares[i].cpu_ns;
	}
	view_sort(&view, NULL);
	draw_view(detail, "CPUs", &view, 0, &by_keys[BY_INDEX_CPU]);
	view_free(&view);
}

static void draw_parts(struct detail *detail)
{
	unsigned int missing = part_classes(detail->work) & ~detail->ui->player->classes;
	struct view view;

	view_family(&view, detail, ALL_CLASSES, 0);
	if (view.nr_lines > 1 && view.lines[1].nested) {
		draw_view(detail, "Parts", &view, 1, NULL);
	} else if (missing && !player_is_replay(detail->ui->player)) {
		char *hint = xasprintf("Press k and turn on %s to see what runs inside it.",
				       class_name(__builtin_ctz(missing)));

		pen_wrap(page_panel(&detail->page, "Parts"), INK_FAINT, hint);
		free(hint);
	}
	view_free(&view);
}

/* Who raised it comes first, then whom it displaced, and last the stacks, which are long. */
enum panel_group {
	PANELS_SOURCE,
	PANELS_TASK,
	PANELS_STACK,
	NR_PANEL_GROUPS,
};

static enum panel_group panel_group(const struct by_key *key)
{
	if (key->type == VALUE_STACK)
		return PANELS_STACK;
	return key->bit & BY_SOURCES ? PANELS_SOURCE : PANELS_TASK;
}

static void draw_split(struct detail *detail, const struct by_key *key)
{
	struct view view;

	view_family(&view, detail, CLASS_BIT(detail->work->class), key->bit);
	draw_view(detail, key->title, &view, 0, key);
	view_free(&view);
}

/* The timer interrupt has a delay too, but no interrupt has a source. */
static bool is_raised(const struct work *work)
{
	return class_has(work->class, HAS_DELAY) && work->class != CLASS_IRQ;
}

static void draw_blame(struct detail *detail)
{
	const struct player *player = detail->ui->player;
	unsigned int keys = detail->family.scope.by & BY_BLAME;

	if (!is_raised(detail->work))
		keys &= ~BY_SOURCES;
	for (enum panel_group group = 0; group < NR_PANEL_GROUPS; group++)
		for_each_key(key, keys)
			if (panel_group(key) == group)
				draw_split(detail, key);
	if (!(player->splits & BY_BLAME) && !player_is_replay(player))
		pen_wrap(page_panel(&detail->page, "Blame"), INK_FAINT,
			 "Press b to trace who raises it and whom it displaces.");
}

static void draw_history(struct detail *detail)
{
	struct pen *pen = page_panel(&detail->page, "History");
	int width = MIN(pen_room(pen), HISTORY_LENGTH);
	float fractions[HISTORY_LENGTH], peak;

	ui_history(detail->ui, detail->line->row, fractions, width);
	peak = chart_peak(fractions, width);
	if (!peak) {
		pen_wrap(pen, INK_FAINT, "It has been quiet.");
		return;
	}
	chart_columns(pen, class_ink(detail->work->class), fractions, width, peak, HISTORY_HEIGHT);
	pen_printf(pen, INK_FAINT, "peak %s%% of a CPU",
		   format_percent(NUMBER_BUFFER, 100.0 * peak));
	pen_newline(pen);
}

bool detail_draw(struct ui *ui, struct box box)
{
	struct detail detail = { .ui = ui, .line = &ui->tree.lines[ui->cursor] };
	const struct row *row = detail.line->row;

	detail.work = ui_whole_work(ui, row->work);
	gather_family(&detail);
	page_begin(&detail.page, box, &ui->page);
	draw_summary(&detail);
	if (ui->view.interval.scope.sampling.on)
		profile_draw(&detail.page, row);
	draw_figure(&detail, "Run time", row, &row->run);
	if (ui->scope.delay && (is_raised(row->work) || row->delay.count))
		draw_figure(&detail, "Delay", row, &row->delay);
	draw_cpus(&detail);
	draw_parts(&detail);
	draw_blame(&detail);
	draw_history(&detail);
	interval_free(&detail.family);
	work_release(detail.work);
	return page_end(&detail.page);
}
