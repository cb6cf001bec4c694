/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF programs, loaded and attached, with their arrays mapped into this process. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared.h"
#include "collect/collector.h"
#include "collect/hooks.h"
#include "kworkbpf.skel.h"

/* For what the kernel writes while it is being read. */
#define LOAD(lvalue) __atomic_load_n(&(lvalue), __ATOMIC_ACQUIRE)
#define STORE(lvalue, value) __atomic_store_n(&(lvalue), value, __ATOMIC_SEQ_CST)
#define SWAP_IF(lvalue, old, new) __sync_bool_compare_and_swap(&(lvalue), old, new)

struct mapping {
	void *address;
	size_t size;
};

struct tracer {
	struct kworkbpf_bpf *bpf;
	struct settings settings;
	unsigned int nr_rows;
	uint64_t since_ns; /* when the hooks were attached */
	struct hooks hooks;
	struct bpf_link *symbols_link;
	struct bpf_link *sleepers_link;
	int *meter_fds;
	size_t nr_meter_fds;
	struct mapping *mappings;
	size_t nr_mappings;

	struct cpu_state *cpus;
	struct sums *rows;
	struct label *labels;
	char *row_parties; /* see tracer_party() */
	struct readings *row_meters;
	struct pending_set *pending;
};

static inline struct party *tracer_party(const struct tracer *tracer, size_t row, int which)
{
	return (void *)(tracer->row_parties +
			(row * ROW_PARTIES + which) * party_size(&tracer->settings));
}

/* Reports its own failure, after which the tracer must still be closed. */
int tracer_open(struct tracer *tracer, const struct collect_config *config);
void tracer_close(struct tracer *tracer);

/* Runs an iterator, if there is one, and gives all that it wrote and a NUL, to be freed. */
void *tracer_iterate(const struct bpf_link *link, size_t *size);

/* Sends libbpf's messages to standard error under -v, and otherwise nowhere. */
void tracer_route_logs(void);
