/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the running kernel, found by looking and never from its version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collect/interrupts.h"
#include "model/cpus.h"

#define BTF_PATH "/sys/kernel/btf/vmlinux"

struct tracepoint {
	char *name;
	int nr_arguments;
};

struct kernel {
	struct tracepoint *tracepoints;
	size_t nr_tracepoints;
	int nr_cpus; /* one more than the highest possible CPU */
	int nr_online;
	int cpu_controller; /* its index among the cgroup controllers, or negative */
	struct interrupts interrupts;
	bool has_iterators; /* a security policy may refuse them, and allow tracepoints */
	bool has_snprintf;
	bool is_preempt_rt;	    /* so softirqs can sleep */
	bool has_scheduler_times;   /* as in bpf/spans.h */
	int64_t tick_device_offset; /* as in struct settings */
	bool has_string_loads;
};

/* Also says why, if BPF tracing is impossible here. */
int kernel_probe(struct kernel *kernel);
void kernel_free(struct kernel *kernel);

/* Reports an EPERM from a kernel that was asked with the right capabilities. */
int kernel_refusal(void);

const struct tracepoint *kernel_tracepoint(const struct kernel *kernel, const char *name);
void kernel_online_cpus(struct cpu_set *online);
bool kernel_in_pid_namespace(void);
