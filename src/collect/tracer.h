/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF programs, loaded and attached, with their arrays mapped into this process. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/profile_shared.h"
#include "bpf/recorder_shared.h"
#include "bpf/ring.h"
#include "bpf/shared.h"
#include "collect/cgroup_filter.h"
#include "collect/hooks.h"
#include "kworkbpf.skel.h"
#include "model/scope.h"

/* For what the kernel writes while it is being read. */
#define LOAD(lvalue) __atomic_load_n(&(lvalue), __ATOMIC_ACQUIRE)
#define STORE(lvalue, value) __atomic_store_n(&(lvalue), value, __ATOMIC_SEQ_CST)
#define SWAP_IF(lvalue, old, new) __sync_bool_compare_and_swap(&(lvalue), old, new)

struct mapping {
	void *address;
	size_t size;
};

/* The hooks' clock and the scheduler's, at one instant. */
struct clock_pair {
	uint64_t ns;
	int64_t offset_ns; /* from the scheduler's to that; too large by up to the error */
	int64_t error_ns;
	bool is_settled; /* the drift has been measured over a whole period before it */
};

struct tracer {
	struct clock_pair clocks;
	struct kworkbpf_bpf *bpf;
	struct settings settings;
	struct sampling sampling; /* as it is really done */
	unsigned int nr_rows;
	unsigned int nr_rings;
	uint64_t clock_offset_ns; /* added to the kernel's clock, modulo 2^64, it gives this
				     process's */
	uint64_t since_ns;	  /* when the hooks were attached */
	bool is_preempt_rt;
	bool found_too_few; /* more was waiting by then than could be found */
	struct interrupts interrupts;
	struct cgroup_filter cgroup_filter;
	struct hooks hooks;
	struct bpf_link *symbols_link;
	struct bpf_link *sleepers_link;
	int *counter_fds;
	size_t nr_counter_fds;
	struct mapping *mappings;
	size_t nr_mappings;

	char *cpus; /* see tracer_cpu() */
	struct sums *rows;
	struct row_info *row_infos;
	char *row_actors; /* see tracer_actor() */
	struct counter_values *row_counters;
	struct counter_values *counters_read; /* what each row held when it was last read */
	struct pending_set *pending;
	struct ring_head *ring_heads;
	struct ring_slot *ring_slots;
	struct stack_slot *stack_slots;
	struct stack_key *stack_keys;
	struct row_profile *row_profiles;
	union module_chunk *module_chunks;
	struct record *records;
	struct recorded_stack *recorded_stacks;
};

static inline struct cpu_state *tracer_cpu(const struct tracer *tracer, size_t cpu)
{
	return (void *)(tracer->cpus + cpu * cpu_state_size(&tracer->settings));
}

static inline struct actor *tracer_actor(const struct tracer *tracer, size_t row, int which)
{
	return (void *)(tracer->row_actors +
			(row * ROW_ACTORS + which) * actor_size(&tracer->settings));
}

/* The kernel's monotonic clock, which every time in src/collect is on until it leaves there. */
uint64_t tracer_now_ns(const struct tracer *tracer);

/* Runs a program that is not attached, and gives its result or a negative errno value. */
int tracer_run(const struct bpf_program *program, const uint64_t *arguments, size_t size);

/* Runs an iterator, and gives all that it wrote and a NUL, to be freed; or NULL, with errno. */
void *tracer_iterate(const struct bpf_link *link, size_t *size);
