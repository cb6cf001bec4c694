/* SPDX-License-Identifier: GPL-2.0 */
/* What things are called. Results are raw bytes (see text.h), and the caller's to free. */
#pragma once

#include <string.h>

#include "model/interval.h"

/* The functions of a stack, which may be NULL. The caller declares the int that is each length. */
#define for_each_frame(frame, length, stack)                                      \
	for (const char *frame = (stack);                                         \
	     (frame) && *(frame) && ((length) = (int)strcspn(frame, "\n"), true); \
	     (frame) += (length) + !!(frame)[length])

/* "eth0:41", "NET_RX", "wb_workfn (writeback)", "nvme_irq [nvme]"; "(all)" when summed. */
char *label_work(const struct work *work);

/* As perf kwork spells it: "eth0:41", "(s)NET_RX:3", "(w)wb_workfn"; and "(timer)delayed_fn". */
char *label_perf(const struct work *work);

/* These give NULL for what is not known. */
char *label_task(const struct task *task);	 /* "nginx:812", "idle" */
char *label_source(const struct source *source); /* a task, or "softirq/TIMER" */
char *label_stack(const char *stack);		 /* "inner <- outer" */

/* One of the BY_BLAME keys of a work. */
char *label_blame(const struct work *work, unsigned int key);

const char *flight_state_name(enum flight_state state); /* not to be freed */

/* "flush_to_ldisc (events_unbound), for 2.1 s, on CPU 3, kworker/u16:2 pid 311" */
char *label_flight(const struct flight *flight);

/* One sentence: "Nothing was lost.", or what was, and the cure. */
char *label_losses(const struct losses *lost);

/* The same, and then the interrupts that could not be traced. With those, something was lost. */
char *label_missing(const struct interval *interval);

/* The --by key 1 << index, as it is typed; NULL past the last. */
const char *by_name(size_t index);
/* The BY_* of this name, in any letter case, or 0. */
unsigned int by_find(const char *name);
