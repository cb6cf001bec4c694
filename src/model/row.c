// SPDX-License-Identifier: GPL-2.0
#include "model/row.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

#define ADD_PAYLOAD(name) \
	if (row->name)    \
		name##_add(&sum->name, row->name);
#define FREE_PAYLOAD(name) name##_free(row->name);

void row_add_share(struct row *row, const struct cpu_share *share)
{
	size_t at = 0;

	for (size_t end = row->nr_shares; at < end;) {
		size_t middle = (at + end) / 2;

		if (row->shares[middle].cpu < share->cpu)
			at = middle + 1;
		else
			end = middle;
	}
	if (at == row->nr_shares || row->shares[at].cpu != share->cpu) {
		row->shares = array_grow(row->shares, row->nr_shares, sizeof(*share));
		memmove(row->shares + at + 1, row->shares + at,
			(row->nr_shares++ - at) * sizeof(*share));
		row->shares[at] = (struct cpu_share){ .cpu = share->cpu };
	}
	row->shares[at].count += share->count;
	row->shares[at].cpu_ns += share->cpu_ns;
}

void row_add(struct row *sum, const struct row *row)
{
	sum->count += row->count;
	sum->cpu_ns += row->cpu_ns;
	figure_add(&sum->run, &row->run);
	figure_add(&sum->delay, &row->delay);
	for (int i = 0; i < NR_EXTRAS; i++)
		sum->extras[i] += row->extras[i];
	for (size_t i = 0; i < row->nr_shares; i++)
		row_add_share(sum, &row->shares[i]);
	counts_add(&sum->lines, &row->lines);
	ROW_PAYLOADS(ADD_PAYLOAD)
}

void row_free(struct row *row)
{
	work_release(row->work);
	figure_free(&row->run);
	figure_free(&row->delay);
	free(row->shares);
	counts_free(&row->lines);
	ROW_PAYLOADS(FREE_PAYLOAD)
}
