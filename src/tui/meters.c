// SPDX-License-Identifier: GPL-2.0
/* Each CPU's time in kernel work: stacked bars, or a heat map when CPUs are many. */
#include "tui/draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tui/chart.h"
#include "util/base.h"
#include "view/filter.h"
#include "view/label.h"
#include "view/units.h"

#define MIN_METER_WIDTH 20
#define PERCENT_WIDTH 7
#define ENOUGH_LINES 4
#define CELLS_IN_GROUP 8
#define MAX_CELL_WIDTH 2
#define NR_BUSIEST 6
#define WIDTH_FOR_BUSIEST 24

/* Kernel work seldom fills a CPU, so a full meter stands for the least of these that will do. */
static const int scales[] = { 5, 10, 20, 50, 100 };

struct meters {
	const struct view *view;
	int *cpus;
	int nr_cpus;
	int digits;	/* of the highest CPU's number */
	double full_ns; /* what a full meter stands for */
};

static const struct load *load_at(const struct meters *meters, int index)
{
	return &meters->view->loads[meters->cpus[index]];
}

static double busiest_percent(const struct view *view)
{
	if (view->busiest_cpu == NO_CPU)
		return 0;
	return view_percent(view, view->loads[view->busiest_cpu].work_ns);
}

/* It shrinks only with room to spare, so that a steady load does not make it jump. */
static int choose_scale(double busiest, int current)
{
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(scales) && busiest * (scales[i] < current ? 1.5 : 1) > scales[i])
		i++;
	return scales[i];
}

static void draw_stack(struct pen *pen, const struct load *load, double full_ns, int width)
{
	int end = pen->x + width;
	uint64_t sum_ns = 0;

	/* Rounding the running sum keeps the whole bar true. */
	for_each_class(class, KERNEL_CLASSES) {
		sum_ns += load->class_ns[class];
		pen_repeat(pen, class_ink(class), class_glyph(class),
			   end - width + chart_steps((double)sum_ns, full_ns, width) - pen->x);
	}
	pen_repeat(pen, INK_FAINT, glyph(GLYPH_TRACK), end - pen->x);
}

static void draw_bar(struct pen *pen, const struct meters *meters, int index, int width)
{
	const struct load *load = load_at(meters, index);
	bool busiest = meters->cpus[index] == meters->view->busiest_cpu;

	pen_printf(pen, INK_FAINT, " %*d ", meters->digits, meters->cpus[index]);
	draw_stack(pen, load, meters->full_ns, width - meters->digits - 4 - PERCENT_WIDTH);
	pen_printf(pen, busiest ? INK_STRONG : INK_PLAIN, "%*s%%", PERCENT_WIDTH - 1,
		   format_percent(NUMBER_BUFFER, view_percent(meters->view, load->work_ns)));
}

static void draw_bars(struct pen *pen, const struct meters *meters, int nr_columns)
{
	int nr_lines = howmany(meters->nr_cpus, nr_columns);
	int width = pen_room(pen) / howmany(meters->nr_cpus, nr_lines);

	for (int line = 0; line < nr_lines; line++) {
		for (int i = line; i < meters->nr_cpus; i += nr_lines) {
			pen->x = pen->box.left + i / nr_lines * width;
			draw_bar(pen, meters, i, width);
		}
		pen_newline(pen);
	}
}

/* A cell that stands for several CPUs shows the busiest. */
static void draw_cell(struct pen *pen, const struct meters *meters, int first, int count)
{
	uint64_t most_ns = 0;
	int level;

	for (int i = first; i < MIN(first + count, meters->nr_cpus); i++)
		most_ns = MAX(most_ns, load_at(meters, i)->work_ns);
	level = chart_steps((double)most_ns, meters->full_ns, NR_LEVELS);
	pen_repeat(pen, heat_ink(level), heat_glyph(level), 1);
}

static void draw_map(struct pen *pen, const struct meters *meters, int max_lines)
{
	int room = pen_room(pen) - meters->digits - 1;
	int groups = 1, per_cell = 1, width, per_line;

	/* Powers of two give each line a round first CPU. */
	while (2 * groups * (CELLS_IN_GROUP + 1) <= room &&
	       groups * CELLS_IN_GROUP * ENOUGH_LINES < meters->nr_cpus)
		groups *= 2;
	while (groups * CELLS_IN_GROUP * per_cell * max_lines < meters->nr_cpus)
		per_cell *= 2;
	width = MAX(MIN(room / groups / (CELLS_IN_GROUP + 1), MAX_CELL_WIDTH), 1);
	per_line = groups * CELLS_IN_GROUP * per_cell;
	for (int first = 0; first < meters->nr_cpus; first += per_line) {
		pen_printf(pen, INK_FAINT, " %*d", meters->digits, meters->cpus[first]);
		for (int i = first; i < MIN(first + per_line, meters->nr_cpus); i += per_cell) {
			pen->x += i % (CELLS_IN_GROUP * per_cell) ? 0 : width;
			draw_cell(pen, meters, i, per_cell);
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
		    row->work->class == CLASS_SCHED)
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
		pen_take(pen, class_ink(work->class),
			 work->name ? label_work(work) : xstrdup(class_name(work->class)));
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

/* A map has no numbers, so this names its other peaks. It leaves the CPUs in another order. */
static void draw_runners_up(struct pen *pen, struct meters *meters)
{
	int shown = 0;

	qsort_r(meters->cpus, meters->nr_cpus, sizeof(int), compare_loads, meters->view->loads);
	for (int i = 0; i < MIN(meters->nr_cpus, NR_BUSIEST); i++) {
		double percent = view_percent(meters->view, load_at(meters, i)->work_ns);

		if (!percent || pen_room(pen) < (int)sizeof(", CPU  100.0%") + meters->digits)
			break;
		if (meters->cpus[i] != meters->view->busiest_cpu)
			pen_printf(pen, INK_FAINT, "%s CPU %d %s%%", shown++ ? "," : ";",
				   meters->cpus[i], format_percent(NUMBER_BUFFER, percent));
	}
}

/* At the right end of the line, whose box shrinks to leave it be. */
static void draw_heat_key(struct pen *pen, int scale)
{
	struct pen key;

	pen_take_right(pen, INK_FAINT, xasprintf("0 %*s %d%%", NR_LEVELS, "", scale));
	key = *pen;
	key.x = key.box.right + (int)strlen(" 0 ");
	key.box.right = key.x + NR_LEVELS;
	for (int level = 1; level <= NR_LEVELS; level++)
		pen_repeat(&key, heat_ink(level), heat_glyph(level), 1);
}

static void draw_meters(struct pen *pen, const struct ui *ui, struct meters *meters, int max_lines)
{
	int max_columns = MAX(pen_room(pen) / MIN_METER_WIDTH, 1);
	bool as_bars = meters->nr_cpus <= max_columns * max_lines;
	struct pen caption;

	if (as_bars)
		draw_bars(pen, meters, MIN(howmany(meters->nr_cpus, ENOUGH_LINES), max_columns));
	else
		draw_map(pen, meters, max_lines);
	caption = *pen;
	if (as_bars)
		pen_take_right(&caption, INK_FAINT, xasprintf("full bar = %d%%", ui->meter_scale));
	else
		draw_heat_key(&caption, ui->meter_scale);
	if (meters->view->busiest_cpu != NO_CPU && pen_room(&caption) >= WIDTH_FOR_BUSIEST)
		draw_busiest(&caption, ui);
	if (!as_bars && caption.x > caption.box.left)
		draw_runners_up(&caption, meters);
	pen_newline(pen);
}

bool meters_apply(const struct ui *ui)
{
	/* Work items can be parts too, but seldom are. */
	unsigned int parts = classes_with(CAN_BE_PART) & ~classes_with(IS_DEFAULT);

	return ui_classes(ui) & KERNEL_CLASSES & ~parts;
}

void meters_draw(struct ui *ui, struct pen *pen, int max_lines)
{
	const struct view *view = &ui->view;
	struct meters meters = { .view = view, .cpus = xcalloc(view->nr_loads, sizeof(int)) };

	for (int cpu = 0; cpu < view->nr_loads; cpu++)
		if (cpus_has(&view->interval.online, cpu) && filter_cpu(&ui->scope, cpu))
			meters.cpus[meters.nr_cpus++] = cpu;
	if (meters.nr_cpus && meters_apply(ui)) {
		ui->meter_scale = choose_scale(busiest_percent(view), ui->meter_scale);
		meters.full_ns = (double)view->interval.elapsed_ns * ui->meter_scale / 100;
		meters.digits = snprintf(NULL, 0, "%d", meters.cpus[meters.nr_cpus - 1]);
		draw_meters(pen, ui, &meters, max_lines);
	}
	free(meters.cpus);
}
