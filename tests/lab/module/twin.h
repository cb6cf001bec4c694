/* SPDX-License-Identifier: GPL-2.0 */
/* A module that runs FUNCTION as a work item, "runs" times, when loaded. Its twin has its size. */
#include <linux/module.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>

static int runs, spin_ms;
module_param(runs, int, 0);
module_param(spin_ms, int, 0);

static void FUNCTION(struct work_struct *work)
{
	/* A millisecond at a time, so that a preemption or a stall uses up only one. */
	for (int i = 0; i < spin_ms; i++) {
		u64 end_ns = ktime_get_mono_fast_ns() + NSEC_PER_MSEC;

		while (ktime_get_mono_fast_ns() < end_ns)
			barrier();
	}
}

static int __init twin_init(void)
{
	static DECLARE_WORK(work, FUNCTION);

	for (int i = 0; i < runs; i++) {
		schedule_work_on(0, &work);
		flush_work(&work);
	}
	return 0;
}
module_init(twin_init);

static void __exit twin_exit(void)
{
}
module_exit(twin_exit);

MODULE_DESCRIPTION("A work item in a module that comes and goes");
MODULE_LICENSE("GPL");
