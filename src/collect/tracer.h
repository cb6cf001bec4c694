/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF programs, loaded and attached, with their arrays mapped into this process. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/ring.h"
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
	unsigned int nr_rings;
	uint64_t clock_offset_ns; /* added to the kernel's clock, modulo 2^64, it gives this
				     process's */
	uint64_t since_ns;	  /* when the hooks were attached */
	bool found_too_few;	  /* more was waiting by then than could be found */
	struct interrupts interrupts;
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
	struct ring_head *ring_heads;
	struct ring_slot *ring_slots;
};

static inline struct party *tracer_party(const struct tracer *tracer, size_t row, int which)
{
	return (void *)(tracer->row_parties +
			(row * ROW_PARTIES + which) * party_size(&tracer->settings));
}

/* Reports its own failure, after which the tracer must still be closed. */
int tracer_open(struct tracer *tracer, const struct collect_config *config);
void tracer_close(struct tracer *tracer);

/* The kernel's monotonic clock, which every time in src/collect is on until it leaves there. */
uint64_t tracer_now_ns(const struct tracer *tracer);

/* Runs a program that is not attached, and gives its result or a negative errno value. */
int tracer_run(const struct bpf_program *program, const uint64_t *arguments, size_t size);

/* Runs an iterator, and gives all that it wrote and a NUL, to be freed; or NULL, with errno. */
void *tracer_iterate(const struct bpf_link *link, size_t *size);

/* Sends libbpf's messages to standard error under -v, and otherwise nowhere. */
void tracer_route_logs(void);
