// SPDX-License-Identifier: GPL-2.0
#include "collect/clocks.h"

#include <errno.h>
#include <string.h>

#include "util/base.h"

#define CLOCK_TRIES 5

/* A drift is measured over at least this long, once tracing has lasted that long. */
#define DRIFT_PERIOD_NS NS_PER_S

/* Allows for a change of rate between measurements. It makes a thread's delay read 0.02 % low. */
#define DRIFT_MARGIN (DRIFT_UNIT / 5000)

/*
 * In a time namespace, this process's monotonic clock is offset from the one that BPF reads.
 * /proc/self/timens_offsets is no guide, since it is about the namespace of future children. So the
 * kernel's clock is read between two readings of ours, and if it falls between them there is none.
 */
static int measure_clock_offset(struct tracer *tracer)
{
	uint64_t narrowest_ns = UINT64_MAX;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);
		int err = tracer_run(tracer->bpf->progs.query__clock, NULL, 0);
		uint64_t width_ns = clock_ns(CLOCK_MONOTONIC) - before_ns;
		uint64_t later_ns = tracer->bpf->bss->kernel_now_ns - before_ns;

		if (err)
			return log_fail(-EIO, "cannot run a BPF program: %s", strerror(-err));
		if (width_ns < narrowest_ns) {
			narrowest_ns = width_ns;
			tracer->clock_offset_ns =
				later_ns <= width_ns ? 0 : width_ns / 2 - later_ns;
		}
	}
	return 0;
}

/* The scheduler's clock stands still between updates. Asking for our own CPU time updates it. */
static struct clock_pair read_both_clocks(const struct tracer *tracer)
{
	struct clock_pair best = { .offset_ns = INT64_MAX };

	for (int i = 0; i < CLOCK_TRIES; i++) {
		uint64_t before_ns = tracer_now_ns(tracer);
		struct clock_pair pair;

		clock_ns(CLOCK_THREAD_CPUTIME_ID);
		tracer_run(tracer->bpf->progs.query__clock, NULL, 0);
		pair.ns = tracer->bpf->bss->kernel_now_ns;
		pair.offset_ns = (int64_t)(pair.ns - tracer->bpf->bss->scheduler_now_ns);
		pair.error_ns = MAX((int64_t)(pair.ns - before_ns), 0);
		if (!best.ns || pair.error_ns < best.error_ns)
			best = pair;
	}
	return best;
}

int clocks_open(struct tracer *tracer)
{
	int err = measure_clock_offset(tracer);

	tracer->clocks = read_both_clocks(tracer);
	return err;
}

/*
 * The two are calibrated apart, and can differ by 1 %. NTP can add a tenth to that. Any doubt
 * counts as more drift, which can only make the hooks fall back on the scheduler's own figures.
 */
void clocks_measure_drift(struct tracer *tracer)
{
	struct clock_pair then = tracer->clocks, now;
	int64_t gained_ns;

	if (!tracer->settings.history_length ||
	    (then.is_settled && tracer_now_ns(tracer) - then.ns < DRIFT_PERIOD_NS))
		return;
	now = read_both_clocks(tracer);
	gained_ns = now.offset_ns - then.offset_ns + then.error_ns;
	STORE(tracer->bpf->bss->clock_drift,
	      (int64_t)((__int128)gained_ns * DRIFT_UNIT / (int64_t)MAX(now.ns - then.ns, 1)) +
		      DRIFT_MARGIN);
	now.is_settled = true;
	if (now.ns - then.ns >= DRIFT_PERIOD_NS)
		tracer->clocks = now;
}
