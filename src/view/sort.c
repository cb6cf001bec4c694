// SPDX-License-Identifier: GPL-2.0
#include "view/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/cell.h"

/* A row's value in one column of the order, worked out once. */
struct value {
	long double number;
	char *text;
};

struct node {
	const struct row *row;
	struct value *values;
	size_t rank;
	const struct work *family; /* the same for a part and for its parent */
	struct node *parent, *first_part, *next_part;
};

static int compare_texts(const char *a, const char *b)
{
	return a && b ? strverscmp(a, b) : COMPARE(!a, !b);
}

static int compare_values(const struct sort_key *key, const struct value *a, const struct value *b)
{
	bool is_text = key->column.unit == UNIT_TEXT;
	bool a_unknown = is_text ? !a->text : isnan(a->number);
	bool b_unknown = is_text ? !b->text : isnan(b->number);
	int order;

	if (a_unknown || b_unknown)
		return a_unknown - b_unknown;
	order = is_text ? strverscmp(a->text, b->text) : COMPARE(b->number, a->number);
	return key->reversed ? -order : order;
}

static int compare_rows(const struct row *a, const struct row *b)
{
	const struct work *x = a->work, *y = b->work;

	return COMPARE(b->cpu_ns, a->cpu_ns) ?: COMPARE(b->count, a->count) ?:
	       COMPARE(x->class, y->class) ?: compare_texts(x->name, y->name) ?:
	       COMPARE(x->other, y->other) ?: COMPARE(x->number, y->number) ?: compare_texts(x->queue, y->queue) ?:
 compare_texts(x->device, y->device) ?: COMPARE(x->is_local, y->is_local) ?:
	       COMPARE(a->cpu, b->cpu) ?: COMPARE(a, b);
}

/* What is sorted. Its hint decides most comparisons, which then follow no pointer. */
struct place {
	double hint; /* lower goes first */
	struct node *node;
};

static double hint_of(const struct node *node, const struct order *order)
{
	const struct sort_key *key = &order->keys[0];

	if (!order->nr_keys)
		return -(double)node->row->cpu_ns;
	if (key->column.unit == UNIT_TEXT || isnan(node->values[0].number))
		return INFINITY;
	return (double)(key->reversed ? node->values[0].number : -node->values[0].number);
}

static int compare_places(const void *left, const void *right, void *context)
{
	const struct place *first = left, *second = right;
	const struct node *a = first->node, *b = second->node;
	const struct order *order = context;

	if (first->hint != second->hint)
		return COMPARE(first->hint, second->hint);
	for (size_t i = 0; i < order->nr_keys; i++) {
		int result = compare_values(&order->keys[i], &a->values[i], &b->values[i]);

		if (result)
			return result;
	}
	return compare_rows(a->row, b->row);
}

static void sort_nodes(const struct view *view, struct node **nodes, const struct order *order)
{
	size_t nr_rows = view->interval.nr_rows, nr_values = nr_rows * order->nr_keys;
	struct value *values = xcalloc(nr_values, sizeof(*values));
	struct place *places = xcalloc(nr_rows, sizeof(*places));

	for (size_t i = 0; i < nr_rows; i++) {
		struct node *node = nodes[i];

		node->values = values + i * order->nr_keys;
		for (size_t k = 0; k < order->nr_keys; k++) {
			const struct column *column = &order->keys[k].column;

			if (column->unit == UNIT_TEXT)
				node->values[k].text = cell_plain(column, view, node->row);
			else
				node->values[k].number = cell_number(column, view, node->row);
		}
		places[i] = (struct place){ hint_of(node, order), node };
	}
	qsort_r(places, nr_rows, sizeof(*places), compare_places, (void *)order);
	for (size_t i = 0; i < nr_rows; i++)
		nodes[i] = places[i].node;
	free(places);
	for (size_t i = 0; i < nr_values; i++)
		free(values[i].text);
	free(values);
}

/* All that a part knows of its parent: its class and name, and the blame that they share. */
static const struct work *family_of(const struct work *work, bool named)
{
	struct work_ref parent =
		work_is_part(work) ? work->parent : (struct work_ref){ work->class, work->name };

	return work_intern(&(struct work){
		.class = parent.class, .name = named ? parent.name : NULL, .blame = work->blame });
}

static int compare_families(const void *left, const void *right)
{
	const struct node *a = *(void *const *)left, *b = *(void *const *)right;

	return COMPARE((uintptr_t)a->family, (uintptr_t)b->family)
		       ?: COMPARE(a->row->cpu, b->row->cpu);
}

/* Parts get a parent only if there is exactly one: two IRQ lines may have handlers of one name. */
static void link_family(struct node *const *family, size_t size)
{
	struct node *parent = NULL;

	for (size_t i = 0; i < size; i++) {
		if (work_is_part(family[i]->row->work))
			continue;
		if (parent)
			return;
		parent = family[i];
	}
	for (size_t i = 0; i < size && parent; i++)
		family[i]->parent = family[i] == parent ? NULL : parent;
}

static bool has_parts(const struct interval *interval)
{
	for_each_row(row, interval)
		if (work_is_part(row->work))
			return true;
	return false;
}

static void find_parents(const struct view *view, struct node **nodes)
{
	unsigned int by = view->interval.scope.by;
	size_t nr_rows = view->interval.nr_rows;

	/* A part has its own source, so under that split it belongs to no one parent row. */
	if ((by & BY_SOURCES) || !has_parts(&view->interval))
		return;
	for (size_t i = 0; i < nr_rows; i++)
		nodes[i]->family = family_of(nodes[i]->row->work, !(by & BY_SUMS & ~BY_DEVICE));
	qsort(nodes, nr_rows, sizeof(void *), compare_families);
	for (size_t first = 0, end = 0; first < nr_rows; first = end) {
		while (end < nr_rows && !compare_families(&nodes[first], &nodes[end]))
			end++;
		link_family(nodes + first, end - first);
	}
	for (size_t i = 0; i < nr_rows; i++)
		work_release(nodes[i]->family);
}

static void make_lines(struct view *view, struct node *const *nodes)
{
	size_t nr_rows = view->interval.nr_rows;

	/* Backwards, so that each parent's list of parts comes out in order. */
	for (size_t i = nr_rows; i-- > 0;) {
		struct node *node = nodes[i];

		node->rank = i;
		if (node->parent) {
			node->next_part = node->parent->first_part;
			node->parent->first_part = node;
		}
	}
	view->lines = xreallocarray(view->lines, nr_rows, sizeof(*view->lines));
	view->nr_lines = 0;
	for (size_t i = 0; i < nr_rows; i++) {
		if (nodes[i]->parent)
			continue;
		view->lines[view->nr_lines++] = (struct line){ .row = nodes[i]->row, .rank = i };
		for (const struct node *part = nodes[i]->first_part; part; part = part->next_part)
			view->lines[view->nr_lines++] = (struct line){ .row = part->row,
								       .rank = part->rank,
								       .nested = true };
	}
}

void view_sort(struct view *view, const struct order *order)
{
	static const struct order by_cpu_time;
	size_t nr_rows = view->interval.nr_rows;
	struct node *nodes = xcalloc(nr_rows, sizeof(*nodes));
	struct node **sorted = xcalloc(nr_rows, sizeof(void *));

	for (size_t i = 0; i < nr_rows; i++) {
		nodes[i].row = &view->interval.rows[i];
		sorted[i] = &nodes[i];
	}
	find_parents(view, sorted);
	sort_nodes(view, sorted, order ?: &by_cpu_time);
	make_lines(view, sorted);
	free(sorted);
	free(nodes);
}

void view_build(struct view *view, const struct interval *interval, const struct scope *scope,
		const struct order *order)
{
	view_gather(view, interval, scope);
	view_sort(view, order);
}
