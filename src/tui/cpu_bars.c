// SPDX-License-Identifier: GPL-2.0
/* Each CPU's time in kernel work: stacked bars, or a heat map when CPUs are many. */
#include "tui/draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tui/chart.h"
#include "util/base.h"
#include "view/describe.h"
#include "view/units.h"

#define MIN_BAR_WIDTH 20
#define PERCENT_WIDTH 7
#define ENOUGH_LINES 4
#define CELLS_IN_GROUP 8
#define MAX_CELL_WIDTH 2
#define NR_BUSIEST 6
#define WIDTH_FOR_BUSIEST 24

/* Kernel work seldom fills a CPU, so a full bar is the smallest of these percentages that fits. */
static const int scales[] = { 5, 10, 20, 50, 100 };

struct cpu_bars {
	const struct view *view;
	int *cpus;
	int nr_cpus;
	int digits;	/* of the highest CPU's number */
	double full_ns; /* the time that a full bar stands for */
};

static const struct load *load_at(const struct cpu_bars *bars, int index)
{
	return &bars->view->loads[bars->cpus[index]];
}

static double busiest_percent(const struct view *view)
{
	if (view->busiest_cpu == NO_CPU)
		return 0;
	return view_percent(view, view->loads[view->busiest_cpu].work_ns);
}

/* The scale shrinks only with a margin of 50 %, so that a load near a boundary does not flip it. */
static int choose_scale(double busiest, int current)
{
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(scales) && busiest * (scales[i] < current ? 1.5 : 1) > scales[i])
		i++;
	return scales[i];
}

static void draw_stacked_bar(struct pen *pen, const struct load *load, double full_ns, int width)
{
	int end = pen->x + width;
	uint64_t sum_ns = 0;

	/* Round the running sum, not each class, so that rounding errors do not add up. */
	for_each_class(class, KERNEL_CLASSES) {
		sum_ns += load->class_ns[class];
		pen_repeat(pen, class_ink(class), class_glyph(class),
			   end - width + chart_scale((double)sum_ns, full_ns, width) - pen->x);
	}
	pen_repeat(pen, INK_FAINT, glyph(GLYPH_TRACK), end - pen->x);
}

static void draw_bar(struct pen *pen, const struct cpu_bars *bars, int index, int width)
{
	const struct load *load = load_at(bars, index);
	bool busiest = bars->cpus[index] == bars->view->busiest_cpu;

	pen_printf(pen, INK_FAINT, " %*d ", bars->digits, bars->cpus[index]);
	draw_stacked_bar(pen, load, bars->full_ns, width - bars->digits - 4 - PERCENT_WIDTH);
	pen_printf(pen, busiest ? INK_STRONG : INK_PLAIN, "%*s%%", PERCENT_WIDTH - 1,
		   format_percent(NUMBER_BUFFER, view_percent(bars->view, load->work_ns)));
}

static void draw_bars(struct pen *pen, const struct cpu_bars *bars, int nr_columns)
{
	int nr_lines = howmany(bars->nr_cpus, nr_columns);
	int width = pen_room(pen) / howmany(bars->nr_cpus, nr_lines);

	for (int line = 0; line < nr_lines; line++) {
		for (int i = line; i < bars->nr_cpus; i += nr_lines) {
			pen->x = pen->box.left + i / nr_lines * width;
			draw_bar(pen, bars, i, width);
		}
		pen_newline(pen);
	}
}

/* A cell that stands for several CPUs shows the busiest. */
static void draw_cell(struct pen *pen, const struct cpu_bars *bars, int first, int count)
{
	uint64_t most_ns = 0;
	int level;

	for (int i = first; i < MIN(first + count, bars->nr_cpus); i++)
		most_ns = MAX(most_ns, load_at(bars, i)->work_ns);
	level = chart_scale((double)most_ns, bars->full_ns, NR_LEVELS);
	pen_repeat(pen, heat_ink(level), heat_glyph(level), 1);
}

static void draw_map(struct pen *pen, const struct cpu_bars *bars, int max_lines)
{
	int room = pen_room(pen) - bars->digits - 1;
	int groups = 1, per_cell = 1, width, per_line;

	/* Powers of two give each line a round first CPU. */
	while (2 * groups * (CELLS_IN_GROUP + 1) <= room &&
	       groups * CELLS_IN_GROUP * ENOUGH_LINES < bars->nr_cpus)
		groups *= 2;
	while (groups * CELLS_IN_GROUP * per_cell * max_lines < bars->nr_cpus)
		per_cell *= 2;
	width = MAX(MIN(room / groups / (CELLS_IN_GROUP + 1), MAX_CELL_WIDTH), 1);
	per_line = groups * CELLS_IN_GROUP * per_cell;
	for (int first = 0; first < bars->nr_cpus; first += per_line) {
		pen_printf(pen, INK_FAINT, " %*d", bars->digits, bars->cpus[first]);
		for (int i = first; i < MIN(first + per_line, bars->nr_cpus); i += per_cell) {
			pen->x += i % (CELLS_IN_GROUP * per_cell) ? 0 : width;
			draw_cell(pen, bars, i, per_cell);
			pen->x += width - 1;
		}
		pen_newline(pen);
	}
}

static int compare_loads(const void *left, const void *right, void *loads)
{
	uint64_t a = ((struct load *)loads)[*(const int *)left].work_ns;
	uint64_t b = ((struct load *)loads)[*(const int *)right].work_ns;

	return COMPARE(b, a);
}

/* Names the work that took most of a CPU, with its splits summed. */
static void draw_leader(struct pen *pen, const struct ui *ui, int cpu)
{
	struct view works = { 0 };
	const struct work *work;

	for_each_row(row, &ui->view.interval) {
		if ((row->cpu != ALL_CPUS && row->cpu != cpu) || work_is_part(row->work) ||
		    !class_has(row->work->class, IS_KERNEL_WORK))
			continue;
		for (size_t i = 0; i < row->nr_shares; i++) {
			if (row->shares[i].cpu != cpu)
				continue;
			work = ui_whole_work(ui, row->work);
			interval_row(&works.interval, work, cpu)->cpu_ns += row->shares[i].cpu_ns;
			work_release(work);
		}
	}
	view_sort(&works, NULL);
	if (works.nr_lines) {
		work = works.lines->row->work;
		pen_text(pen, INK_PLAIN, ", led by ");
		pen_text_and_free(pen, class_ink(work->class),
				  work->name ? describe_work(work)
					     : xstrdup(class_name(work->class)));
	}
	view_free(&works);
}

static void draw_busiest(struct pen *pen, const struct ui *ui)
{
	const struct view *view = &ui->view;

	pen_text(pen, INK_PLAIN, " Busiest ");
	pen_printf(pen, INK_STRONG, "CPU %d", view->busiest_cpu);
	pen_printf(pen, INK_PLAIN, " at %s%%",
		   format_percent(NUMBER_BUFFER, busiest_percent(view)));
	draw_leader(pen, ui, view->busiest_cpu);
}

/* The heat map shows no numbers, so this lists the next busiest CPUs. It reorders bars->cpus. */
static void draw_runners_up(struct pen *pen, struct cpu_bars *bars)
{
	int shown = 0;

	qsort_r(bars->cpus, bars->nr_cpus, sizeof(int), compare_loads, bars->view->loads);
	for (int i = 0; i < MIN(bars->nr_cpus, NR_BUSIEST); i++) {
		double percent = view_percent(bars->view, load_at(bars, i)->work_ns);

		if (!percent || pen_room(pen) < (int)sizeof(", CPU  100.0%") + bars->digits)
			break;
		if (bars->cpus[i] != bars->view->busiest_cpu)
			pen_printf(pen, INK_FAINT, "%s CPU %d %s%%", shown++ ? "," : ";",
				   bars->cpus[i], format_percent(NUMBER_BUFFER, percent));
	}
}

/* Draws the legend at the right end of the line, and narrows the pen's box to exclude it. */
static void draw_heat_legend(struct pen *pen, int scale)
{
	struct pen legend;

	pen_right_and_free(pen, INK_FAINT, xasprintf("0 %*s %d%%", NR_LEVELS, "", scale));
	legend = *pen;
	legend.x = legend.box.right + (int)strlen(" 0 ");
	legend.box.right = legend.x + NR_LEVELS;
	for (int level = 1; level <= NR_LEVELS; level++)
		pen_repeat(&legend, heat_ink(level), heat_glyph(level), 1);
}

static void draw_with_caption(struct pen *pen, const struct ui *ui, struct cpu_bars *bars,
			      int max_lines)
{
	int max_columns = MAX(pen_room(pen) / MIN_BAR_WIDTH, 1);
	bool as_bars = bars->nr_cpus <= max_columns * max_lines;
	struct pen caption;

	if (as_bars)
		draw_bars(pen, bars, MIN(howmany(bars->nr_cpus, ENOUGH_LINES), max_columns));
	else
		draw_map(pen, bars, max_lines);
	caption = *pen;
	if (as_bars)
		pen_right_and_free(&caption, INK_FAINT,
				   xasprintf("full bar = %d%%", ui->bar_scale));
	else
		draw_heat_legend(&caption, ui->bar_scale);
	if (bars->view->busiest_cpu != NO_CPU && pen_room(&caption) >= WIDTH_FOR_BUSIEST)
		draw_busiest(&caption, ui);
	if (!as_bars && caption.x > caption.box.left)
		draw_runners_up(&caption, bars);
	pen_newline(pen);
}

bool has_kernel_totals(const struct ui *ui)
{
	/* Work items can be parts too, but seldom are. */
	unsigned int parts = classes_with(CAN_BE_PART) & ~classes_with(IS_DEFAULT);

	return ui_classes(ui) & KERNEL_CLASSES & ~parts;
}

void cpu_bars_draw(struct ui *ui, struct pen *pen, int max_lines)
{
	const struct view *view = &ui->view;
	struct cpu_bars bars = { .view = view, .cpus = xcalloc(view->nr_loads, sizeof(int)) };

	for (int cpu = 0; cpu < view->nr_loads; cpu++)
		if (cpus_has(&view->interval.online, cpu) && scope_has_cpu(&ui->scope, cpu))
			bars.cpus[bars.nr_cpus++] = cpu;
	if (bars.nr_cpus && has_kernel_totals(ui)) {
		ui->bar_scale = choose_scale(busiest_percent(view), ui->bar_scale);
		bars.full_ns = (double)view->interval.elapsed_ns * ui->bar_scale / 100;
		bars.digits = snprintf(NULL, 0, "%d", bars.cpus[bars.nr_cpus - 1]);
		draw_with_caption(pen, ui, &bars, max_lines);
	}
	free(bars.cpus);
}
