// SPDX-License-Identifier: GPL-2.0
#include "view/tree.h"

#include <math.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/describe.h"

static void add_line(struct tree *tree, enum line_kind kind, const struct row *row, uint64_t cpu_ns)
{
	*APPEND(tree->lines, tree->nr_lines) =
		(struct tree_line){ .kind = kind, .row = row, .cpu_ns = cpu_ns };
}

struct tree tree_of(const struct view *view, bool with_own)
{
	struct tree tree = { 0 };

	/* Under -n, parts that were filtered out would pass for the parent's own time. */
	with_own &= !view->interval.scope.names.count;
	for (size_t i = 0; i < view->nr_lines;) {
		const struct row *root = view->lines[i++].row;
		uint64_t own_ns = root->cpu_ns;

		add_line(&tree, LINE_ROOT, root, own_ns);
		for (; i < view->nr_lines && view->lines[i].nested; i++) {
			const struct row *part = view->lines[i].row;

			add_line(&tree, LINE_PART, part, part->cpu_ns);
			own_ns -= MIN(own_ns, part->cpu_ns);
		}
		if (with_own && view->lines[i - 1].nested)
			add_line(&tree, LINE_OWN, root, own_ns);
		tree.lines[tree.nr_lines - 1].last = true;
	}
	return tree;
}

/* A row for the CPU time columns to read. It borrows from the parent's. */
static struct row own_row(const struct tree_line *line)
{
	struct row row = *line->row;

	row.cpu_ns = line->cpu_ns;
	return row;
}

long double tree_number(const struct column *column, const struct view *view,
			const struct tree_line *line)
{
	struct row own;

	if (line->kind != LINE_OWN)
		return cell_number(column, view, line->row);
	own = own_row(line);
	return column->flags & COLUMN_IS_CPU_TIME ? cell_number(column, view, &own) : NAN;
}

char *tree_text(const struct column *column, const struct view *view, const struct tree_line *line)
{
	const struct work *work = line->row->work;

	if (line->kind == LINE_OWN)
		return xstrdup(column->id == COL_NAME ? OWN_NAME : "");
	/* The line above names the parent, unless works are summed. */
	if (line->kind == LINE_PART && column->id == COL_NAME && work->name)
		return describe_work(work);
	return cell_text(column, view, line->row);
}

static char *format_branch(const struct column *column, const struct view *view,
			   const struct tree_line *line)
{
	static const char *const branches[2][2] = { { "|- ", "`- " },
						    { "\u251c\u2500 ", "\u2514\u2500 " } };
	char *raw = tree_text(column, view, line), *name = text_printable(raw);
	char *text = xasprintf("%s%s", branches[text_has_unicode()][line->last], name);

	free(raw);
	free(name);
	return text;
}

char *tree_format(const struct column *column, const struct view *view,
		  const struct tree_line *line)
{
	struct row own;

	if (line->kind != LINE_ROOT && column->id == COL_NAME)
		return format_branch(column, view, line);
	if (line->kind != LINE_OWN)
		return cell_format(column, view, line->row);
	own = own_row(line);
	return column->flags & COLUMN_IS_CPU_TIME ? cell_format(column, view, &own) : xstrdup("");
}
