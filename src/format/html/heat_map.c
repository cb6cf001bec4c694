// SPDX-License-Identifier: GPL-2.0
#include "format/html/heat_map.h"

#include <math.h>
#include <stdlib.h>

#include "format/html/markup.h"
#include "util/base.h"
#include "view/units.h"

#define MAX_WORKS 12
#define MAX_CPUS_WITH_FIGURES 20
#define MAX_HEADINGS 24

struct map {
	FILE *out;
	const struct view *view;
	int *cpus; /* those that have a column */
	size_t nr_cpus;
	uint64_t *totals_ns; /* by CPU number */
	uint64_t *rest_ns;   /* the same, less the rows that are drawn */
	uint64_t hottest_ns;
};

static void measure(struct map *map)
{
	const struct interval *interval = &map->view->interval;

	for_each_row(row, interval) {
		if (!html_is_charted(row->work, interval->scope.classes))
			continue;
		for (size_t i = 0; i < row->nr_shares; i++)
			map->totals_ns[row->shares[i].cpu] += row->shares[i].cpu_ns;
	}
	for (int cpu = 0; cpu < map->view->nr_loads; cpu++) {
		if (map->totals_ns[cpu] ||
		    (cpus_has(&interval->online, cpu) && scope_has_cpu(&interval->scope, cpu)))
			*APPEND(map->cpus, map->nr_cpus) = cpu;
		map->rest_ns[cpu] = map->totals_ns[cpu];
		map->hottest_ns = MAX(map->hottest_ns, map->totals_ns[cpu]);
	}
}

static void draw_headings(const struct map *map)
{
	size_t span = 1;

	while (span * MAX_HEADINGS < map->nr_cpus)
		span *= 2;
	fputs("<thead><tr><th>CPU", map->out);
	for (size_t i = 0; i < map->nr_cpus; i += span)
		fprintf(map->out, "<th colspan=%zu>%d", MIN(span, map->nr_cpus - i), map->cpus[i]);
	fputs("<tbody>\n", map->out);
}

static void draw_cells(const struct map *map, const uint64_t *cells_ns)
{
	for (size_t i = 0; i < map->nr_cpus; i++) {
		uint64_t ns = cells_ns[map->cpus[i]];
		/* The square root keeps small shares visible beside a large one. */
		double heat = sqrt((double)ns / (double)MAX(map->hottest_ns, 1));
		char percent[NUMBER_LEN];

		format_percent(percent, view_percent(map->view, ns));
		if (ns)
			fprintf(map->out, "<td%s style=--heat:%.2f title='CPU %d: %s %%, %s'>%s",
				heat > 0.65 ? " class=hot" : "", 0.06 + 0.94 * heat, map->cpus[i],
				percent, format_ns(NUMBER_BUFFER, ns),
				map->nr_cpus <= MAX_CPUS_WITH_FIGURES ? percent : "");
		else
			fputs("<td>", map->out);
	}
	fputc('\n', map->out);
}

static void draw_work(const struct map *map, const struct row *row)
{
	uint64_t *cells_ns = xcalloc(map->view->nr_loads, sizeof(*cells_ns));

	for (size_t i = 0; i < row->nr_shares; i++) {
		cells_ns[row->shares[i].cpu] = row->shares[i].cpu_ns;
		map->rest_ns[row->shares[i].cpu] -= row->shares[i].cpu_ns;
	}
	fputs("<tr><th>", map->out);
	html_row_name(map->out, row, 0);
	draw_cells(map, cells_ns);
	free(cells_ns);
}

void html_heat_map(FILE *out, const struct view *whole)
{
	struct map map = {
		.out = out,
		.view = whole,
		.totals_ns = xcalloc(whole->nr_loads, sizeof(uint64_t)),
		.rest_ns = xcalloc(whole->nr_loads, sizeof(uint64_t)),
	};
	size_t nr_works = 0;

	measure(&map);
	fprintf(out,
		"<section id=heat-map><h2>Works and CPUs</h2><p>CPU time, in percent of each CPU. "
		"The strongest colour is %s %%.</p>\n"
		"<div class=scroll><table%s style=--cpus:%zu>",
		format_percent(NUMBER_BUFFER, view_percent(whole, map.hottest_ns)),
		map.nr_cpus > MAX_HEADINGS ? " class=dense" : "", map.nr_cpus);
	draw_headings(&map);
	for (size_t i = 0; i < whole->nr_lines; i++) {
		const struct line *line = &whole->lines[i];

		if (!line->nested &&
		    html_is_charted(line->row->work, whole->interval.scope.classes) &&
		    nr_works++ < MAX_WORKS)
			draw_work(&map, line->row);
	}
	if (nr_works > MAX_WORKS) {
		fprintf(out, "<tr><th>%zu more", nr_works - MAX_WORKS);
		draw_cells(&map, map.rest_ns);
	}
	fputs("<tfoot><tr><th>Total", out);
	draw_cells(&map, map.totals_ns);
	fputs("</table></div></section>\n", out);
	free(map.cpus);
	free(map.totals_ns);
	free(map.rest_ns);
}
