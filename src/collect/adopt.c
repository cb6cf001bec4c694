// SPDX-License-Identifier: GPL-2.0
#include "collect/adopt.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <search.h>
#include <string.h>

#include "util/base.h"

/* Of list nodes, in all. It leaves half of the pending table to items that are queued later. */
#define MAX_NODES (PENDING_SETS * PENDING_WAYS / 2)

/* The kernel's lists may change under the search, which then starts again. */
#define MAX_SEARCHES 3

struct search {
	struct tracer *tracer;
	struct visit *visits; /* those made, and then those to make */
	size_t nr_visits;
	void *seen; /* a tsearch() tree of addresses */
	size_t nr_nodes;
	bool list_changed;
};

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE((uintptr_t)left, (uintptr_t)right);
}

static void keep_address(void *address UNUSED)
{
}

static bool is_new(struct search *search, uint64_t address)
{
	void *key = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */

	return !tfind(key, &search->seen, compare_addresses) &&
	       tsearch(key, &search->seen, compare_addresses);
}

/* Takes up a task, or a list that has not been seen yet. */
static void add_start(struct search *search, const struct visit *start)
{
	if (start->address && (!start->head || is_new(search, start->head)))
		*APPEND(search->visits, search->nr_visits) = *start;
}

static int visit_next(struct search *search, struct visit visit)
{
	struct kworkbpf_bpf *bpf = search->tracer->bpf;
	const struct visit_result *result = &bpf->bss->visit_result;
	int err;

	bpf->bss->visit = visit;
	err = tracer_run(bpf->progs.query__visit, NULL, 0);
	if (err < 0)
		return log_fail(-EIO, "cannot look for waiting work: %s", strerror(-err));
	add_start(search, &result->other);
	search->list_changed |= result->list_changed;
	if (!result->next.address)
		return 0;
	/* A node that has moved to another list leads round that one. */
	if (is_new(search, result->next.address)) {
		*APPEND(search->visits, search->nr_visits) = result->next;
		search->nr_nodes++;
	} else {
		search->list_changed = true;
	}
	return 0;
}

/* The lists take turns, so that a very long one does not hide the others. */
static int search_from(struct search *search, const struct visit *starts, size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count; i++)
		add_start(search, &starts[i]);
	for (size_t i = 0; i < search->nr_visits && search->nr_nodes <= MAX_NODES && !err; i++)
		err = visit_next(search, search->visits[i]);
	tdestroy(search->seen, keep_address);
	free(search->visits);
	return err;
}

static int look_at_threads(struct tracer *tracer, bool *incomplete)
{
	struct search search = { .list_changed = true };
	struct visit *starts;
	size_t size;
	int err = 0;

	tracer->bpf->bss->first_look = true;
	starts = tracer_iterate(tracer->sleepers_link, &size);
	tracer->bpf->bss->first_look = false;
	if (!starts)
		return log_fail(-EIO, "cannot list the kernel's threads: %s", strerror(errno));
	for (int i = 0; i < MAX_SEARCHES && search.list_changed && !err; i++) {
		search = (struct search){ .tracer = tracer };
		err = search_from(&search, starts, size / sizeof(*starts));
	}
	*incomplete = search.list_changed || search.nr_nodes > MAX_NODES;
	free(starts);
	return err;
}

int adopt_earlier_work(struct tracer *tracer, bool *incomplete)
{
	int err = tracer->sleepers_link ? look_at_threads(tracer, incomplete) : 0;

	/*
	 * A CPU adopts what it is running at its next interrupt. One without a tick needs that
	 * sent.
	 */
	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++) {
		LIBBPF_OPTS(bpf_test_run_opts, on_cpu, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

		STORE(tracer_cpu(tracer, cpu)->context.role, ROLE_UNKNOWN);
		bpf_prog_test_run_opts(bpf_program__fd(tracer->bpf->progs.query__clock), &on_cpu);
	}
	return err;
}
