// SPDX-License-Identifier: GPL-2.0
/* Puts a view's rows in order, and hangs parts under their parents. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/view.h"

/* A row's value under one key, worked out once. */
struct value {
	long double number;
	char *text;
};

struct node {
	const struct row *row;
	struct value *values;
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
	       COMPARE(x->number, y->number) ?: compare_texts(x->queue, y->queue) ?:
	       COMPARE(a->cpu, b->cpu) ?: COMPARE(a, b);
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
	const struct order *order = context;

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

	for (size_t i = 0; i < nr_rows; i++) {
		struct line line = { .row = nodes[i]->row, .cpu_ns = nodes[i]->row->cpu_ns };

		nodes[i]->values = values + i * order->nr_keys;
		for (size_t k = 0; k < order->nr_keys; k++) {
			const struct column *column = &order->keys[k].column;

			if (column->unit == UNIT_TEXT)
				nodes[i]->values[k].text = column_plain(column, view, &line);
			else
				nodes[i]->values[k].number = column_number(column, view, &line);
		}
	}
	qsort_r(nodes, nr_rows, sizeof(struct node *), compare_nodes, (void *)order);
	for (size_t i = 0; i < nr_values; i++)
		free(values[i].text);
	free(values);
}

/* A part and its parent have the same answer: the parent's name, and the keys that they share. */
static int compare_families(const void *left, const void *right, void *context)
{
	const struct row *a = (*(struct node *const *)left)->row;
	const struct row *b = (*(struct node *const *)right)->row;
	const struct work *x = a->work, *y = b->work;
	struct work_ref p = work_is_part(x) ? x->parent : (struct work_ref){ x->class, x->name };
	struct work_ref q = work_is_part(y) ? y->parent : (struct work_ref){ y->class, y->name };
	bool named = *(bool *)context;

	return COMPARE(p.class, q.class) ?: (named ? compare_texts(p.name, q.name) : 0) ?:
	       COMPARE(a->cpu, b->cpu) ?: COMPARE(x->blame.other, y->blame.other) ?:
	       COMPARE(x->blame.task.pid, y->blame.task.pid) ?:
	       strncmp(x->blame.task.comm, y->blame.task.comm, COMM_LEN) ?:
	       COMPARE(x->blame.cgroup.inode, y->blame.cgroup.inode);
}

/* Parts hang only if one row is their parent: two lines may have handlers of one name. */
static void link_family(struct node **family, size_t size)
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

static void find_parents(const struct view *view, struct node **nodes)
{
	unsigned int by = view->interval.scope.by;
	size_t nr_rows = view->interval.nr_rows, nr_parts = 0;
	bool named = !(by & BY_SUMS);

	for_each_row(row, &view->interval)
		nr_parts += work_is_part(row->work);
	/* A part has a source of its own, so it lies in no one row of a parent split by source. */
	if (!nr_parts || (by & (BY_SOURCE | BY_SOURCE_CGROUP | BY_SOURCE_STACK)))
		return;
	qsort_r(nodes, nr_rows, sizeof(struct node *), compare_families, &named);
	for (size_t first = 0, end = 0; first < nr_rows; first = end) {
		while (end < nr_rows && !compare_families(&nodes[first], &nodes[end], &named))
			end++;
		link_family(nodes + first, end - first);
	}
}

static void add_line(struct view *view, enum line_kind kind, const struct row *row, uint64_t cpu_ns)
{
	view->lines[view->nr_lines++] = (struct line){ .kind = kind, .row = row, .cpu_ns = cpu_ns };
}

static void add_family(struct view *view, const struct node *root)
{
	uint64_t own_ns = root->row->cpu_ns;

	add_line(view, LINE_ROOT, root->row, own_ns);
	for (const struct node *part = root->first_part; part; part = part->next_part) {
		add_line(view, LINE_PART, part->row, part->row->cpu_ns);
		own_ns -= MIN(own_ns, part->row->cpu_ns);
	}
	/* Under -n, parts that were filtered out would pass for the parent's own time. */
	if (root->first_part && !view->interval.scope.names.count)
		add_line(view, LINE_OWN, root->row, own_ns);
	view->lines[view->nr_lines - 1].last = true;
}

void view_sort(struct view *view, const struct order *order)
{
	static const struct order by_cpu_time;
	size_t nr_rows = view->interval.nr_rows;
	struct node *storage = xcalloc(nr_rows, sizeof(*storage));
	struct node **nodes = xcalloc(nr_rows, sizeof(struct node *));

	for (size_t i = 0; i < nr_rows; i++) {
		storage[i].row = &view->interval.rows[i];
		nodes[i] = &storage[i];
	}
	find_parents(view, nodes);
	sort_nodes(view, nodes, order ? order : &by_cpu_time);
	for (size_t i = nr_rows; i-- > 0;) {
		if (nodes[i]->parent) {
			nodes[i]->next_part = nodes[i]->parent->first_part;
			nodes[i]->parent->first_part = nodes[i];
		}
	}
	/* A line of its own time takes a parent and a part. */
	view->lines = xreallocarray(view->lines, nr_rows + nr_rows / 2, sizeof(*view->lines));
	view->nr_lines = 0;
	for (size_t i = 0; i < nr_rows; i++)
		if (!nodes[i]->parent)
			add_family(view, nodes[i]);
	free(nodes);
	free(storage);
}
