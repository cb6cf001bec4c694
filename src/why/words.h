/* SPDX-License-Identifier: GPL-2.0 */
/* Phrases for readers who do not know the kernel's terms. All are raw bytes. */
#pragma once

#include "view/units.h"
#include "why/evidence.h"

/*
 * A phrase is made in a buffer that lasts to the end of the block, as numbers are. One that does
 * not fit, because a saved file has an absurd name, is cut.
 */
#define PHRASE_LEN 512
#define PHRASE_BUFFER ((char[PHRASE_LEN]){ 0 })

#define TIME(ns) format_ns(NUMBER_BUFFER, ns)
#define RATE(rate) format_scaled(NUMBER_BUFFER, rate)
#define SHARE(fraction) phrase_share(NUMBER_BUFFER, fraction)
#define ACTIVITY(work) phrase_activity(PHRASE_BUFFER, work)
#define WORK(work) phrase_work(PHRASE_BUFFER, work)
#define ACTOR(evidence, blame) phrase_actor(PHRASE_BUFFER, evidence, blame)
#define STACK(stack) phrase_stack(PHRASE_BUFFER, stack)
#define ON_CPU(cpu) phrase_on_cpu(NUMBER_BUFFER, cpu)

char *phrase_share(char *buffer, double fraction); /* "62 %", "0.4 %" */
char *phrase_on_cpu(char *buffer, int cpu);	   /* " on CPU 2", or "" */

/* "receiving packets (softirq NET_RX)" */
char *phrase_activity(char *buffer, const struct work *work);

/* "the background job wb_workfn", "the softirq NET_RX (receiving packets)" */
char *phrase_work(char *buffer, const struct work *work);

/*
 * A blame's source with its cgroup: "the process nginx:812 in the cgroup /web", "the kernel thread
 * kswapd0"
 */
char *phrase_actor(char *buffer, const struct evidence *evidence, const struct blame *blame);

/* The innermost few functions, without marks such as "(preempted)": "xfs_iflush <- do_fsync" */
char *phrase_stack(char *buffer, const char *stack);

/*
 * A command to type next, to be freed. The work, which may be NULL, adds -k and -n, and a CPU adds
 * -C. The report's own -p and --cgroup are repeated.
 */
char *next_command(const struct evidence *evidence, const char *start, const struct work *work,
		   int cpu);
