/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works, tasks and the rest, in words. Results are raw bytes (see util/text.h), and the caller's
 * to free.
 */
#pragma once

#include <string.h>

#include "model/interval.h"

/* Walks the functions of a stack, which may be NULL. The caller declares the int length. */
#define for_each_frame(frame, length, stack)                                      \
	for (const char *frame = (stack);                                         \
	     (frame) && *(frame) && ((length) = (int)strcspn(frame, "\n"), true); \
	     (frame) += (length) + !!(frame)[length])

/* "eth0:41", "NET_RX", "wb_workfn (writeback)", "nvme_irq [nvme]"; "(all)" when summed. */
char *describe_work(const struct work *work);

/* The same, and for a part where it ran: "eth0 in NET_RX". */
char *describe_work_and_parent(const struct work *work);

/* As perf kwork spells it: "eth0:41", "(s)NET_RX:3", "(w)wb_workfn"; and "(timer)delayed_fn". */
char *describe_as_perf(const struct work *work);

/* These give NULL for what is not known. */
char *describe_task(const struct task *task);	    /* "nginx:812", "idle" */
char *describe_source(const struct source *source); /* a task, or "softirq/TIMER" */
char *describe_stack(const char *stack);	    /* "inner <- outer" */
char *describe_holder(const struct work *holder);   /* who it was, as a source */
char *describe_holder_stack(const struct work *holder);

/* For people, a container's cgroup goes by its name. For programs, the exact value is its path. */
char *describe_value(const struct work *work, const struct by_key *key);
char *describe_exact_value(const struct work *work, const struct by_key *key);

/* What tells a row from others of its name, or "": " in NET_RX, CPU 2, task nginx:812". */
char *describe_keys(const struct row *row, unsigned int by);

/* The filters as they would be typed, with a space before each, or "": " -C 0-3 -n 'eth*'". */
char *describe_filters(const struct scope *scope);

const char *flight_state_name(enum flight_state state); /* not to be freed */

/* "flush_to_ldisc (events_unbound), for 2.1 s, on CPU 3, kworker/u16:2 pid 311" */
char *describe_flight(const struct flight *flight);

/* "Nothing was lost."; or what was, and which interrupts could not be traced. */
char *describe_losses(const struct interval *interval);
