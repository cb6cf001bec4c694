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

/* A node, and a number that puts it roughly in its place. */
struct place {
	uint32_t rough;
	struct node *node;
};

typedef int compare_fn(const void *left, const void *right, void *context);

/* Comparing costs far more than a radix sort, so it is left to break the ties of one. */
static void sort_places(struct place *places, size_t count, compare_fn *compare, void *context)
{
	struct place *spare = xreallocarray(NULL, count, sizeof(*spare));

	for (int byte = 0; byte < 4; byte++) {
		struct place *from = byte % 2 ? spare : places, *to = byte % 2 ? places : spare;
		size_t starts[UINT8_MAX + 2] = { 0 };

		for (size_t i = 0; i < count; i++)
			starts[(uint8_t)(from[i].rough >> 8 * byte) + 1]++;
		for (int digit = 0; digit < UINT8_MAX; digit++)
			starts[digit + 1] += starts[digit];
		for (size_t i = 0; i < count; i++)
			to[starts[(uint8_t)(from[i].rough >> 8 * byte)]++] = from[i];
	}
	free(spare);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && places[end].rough == places[first].rough)
			end++;
		if (end - first > 1)
			qsort_r(places + first, end - first, sizeof(*places), compare, context);
	}
}

/* From large to small. No figure is negative, and the bits of such floats rise with them. */
static uint32_t rough_number(long double number, bool reversed)
{
	union {
		float number;
		uint32_t bits;
	} rounded = { (float)number };

	if (isnan(number))
		return UINT32_MAX;
	return reversed ? rounded.bits : INT32_MAX - rounded.bits;
}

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
	       COMPARE(a->cpu, b->cpu) ?: COMPARE(a, b);
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct node *a = ((const struct place *)left)->node;
	const struct node *b = ((const struct place *)right)->node;
	const struct order *order = context;

	for (size_t i = 0; i < order->nr_keys; i++) {
		int result = compare_values(&order->keys[i], &a->values[i], &b->values[i]);

		if (result)
			return result;
	}
	return compare_rows(a->row, b->row);
}

static void sort_nodes(const struct view *view, struct place *places, const struct order *order)
{
	size_t nr_rows = view->interval.nr_rows, nr_values = nr_rows * order->nr_keys;
	struct value *values = xcalloc(nr_values, sizeof(*values));

	for (size_t i = 0; i < nr_rows; i++) {
		struct node *node = places[i].node;
		struct line line = { .row = node->row, .cpu_ns = node->row->cpu_ns };

		node->values = values + i * order->nr_keys;
		for (size_t k = 0; k < order->nr_keys; k++) {
			const struct column *column = &order->keys[k].column;

			if (column->unit == UNIT_TEXT)
				node->values[k].text = column_plain(column, view, &line);
			else
				node->values[k].number = column_number(column, view, &line);
		}
		places[i].rough = rough_number(order->nr_keys ? node->values->number : line.cpu_ns,
					       order->keys[0].reversed);
	}
	sort_places(places, nr_rows, compare_nodes, (void *)order);
	for (size_t i = 0; i < nr_values; i++)
		free(values[i].text);
	free(values);
}

/* A part and its parent have the same answer: the parent's name, and the keys that they share. */
static int compare_families(const void *left, const void *right, void *context)
{
	const struct row *a = ((const struct place *)left)->node->row;
	const struct row *b = ((const struct place *)right)->node->row;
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
static void link_family(const struct place *family, size_t size)
{
	struct node *parent = NULL;

	for (size_t i = 0; i < size; i++) {
		if (work_is_part(family[i].node->row->work))
			continue;
		if (parent)
			return;
		parent = family[i].node;
	}
	for (size_t i = 0; i < size && parent; i++)
		family[i].node->parent = family[i].node == parent ? NULL : parent;
}

static void find_parents(const struct view *view, struct place *places)
{
	unsigned int by = view->interval.scope.by;
	size_t nr_rows = view->interval.nr_rows, nr_parts = 0;
	bool named = !(by & BY_SUMS);

	for (size_t i = 0; i < nr_rows; i++) {
		const struct row *row = places[i].node->row;
		const struct work *work = row->work;

		nr_parts += work_is_part(work);
		places[i].rough = (uint32_t)row->cpu * NR_CLASSES +
				  (work_is_part(work) ? work->parent.class : work->class);
	}
	/* A part has a source of its own, so it lies in no one row of a parent split by source. */
	if (!nr_parts || (by & BY_SOURCES))
		return;
	sort_places(places, nr_rows, compare_families, &named);
	for (size_t first = 0, end = 0; first < nr_rows; first = end) {
		while (end < nr_rows && !compare_families(&places[first], &places[end], &named))
			end++;
		link_family(places + first, end - first);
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
	struct node *nodes = xcalloc(nr_rows, sizeof(*nodes));
	struct place *places = xcalloc(nr_rows, sizeof(*places));

	for (size_t i = 0; i < nr_rows; i++) {
		nodes[i].row = &view->interval.rows[i];
		places[i].node = &nodes[i];
	}
	find_parents(view, places);
	sort_nodes(view, places, order ?: &by_cpu_time);
	for (size_t i = nr_rows; i-- > 0;) {
		struct node *node = places[i].node;

		if (node->parent) {
			node->next_part = node->parent->first_part;
			node->parent->first_part = node;
		}
	}
	/* A line of its own time takes a parent and a part. */
	view->lines = xreallocarray(view->lines, nr_rows + nr_rows / 2, sizeof(*view->lines));
	view->nr_lines = 0;
	for (size_t i = 0; i < nr_rows; i++)
		if (!places[i].node->parent)
			add_family(view, places[i].node);
	free(places);
	free(nodes);
}
