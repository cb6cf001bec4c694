// SPDX-License-Identifier: GPL-2.0
/*
 * Writing "SCENARIO [CPU]" to /proc/lab plays it, on CPU 0 by default. Reading gives the answers
 * as JSON Lines. /proc/lab_scenarios lists the scenarios. /proc/lab_items and /proc/lab_hrtimers
 * give the numbers of work items and of hrtimer callbacks that the whole kernel has run.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>

#include "lab.h"

static const struct scenario own_scenarios[] = { { "clear", answers_clear }, {} };

static const struct scenario *const lists[] = {
	own_scenarios,	  item_scenarios,    crowd_scenarios,	stuck_scenarios,
	thread_scenarios, softirq_scenarios, timer_scenarios,	edu_scenarios,
	call_scenarios,	  line_scenarios,    profile_scenarios, holder_scenarios,
};

int here;
struct workqueue_struct *lab_queue, *serial_queue;

static atomic64_t items_run, hrtimers_run;

static const struct scenario *find_scenario(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
			if (!strcmp(scenario->name, name))
				return scenario;
	return NULL;
}

static ssize_t lab_write(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	static cpumask_t allowed;
	const struct scenario *scenario;
	char line[32] = "", *cpu, *name;
	int err;

	if (size >= sizeof(line) || copy_from_user(line, text, size))
		return -EINVAL;
	cpu = strim(line);
	name = strsep(&cpu, " ");
	if (kstrtoint(cpu ?: "0", 10, &here) || here < 0 || here >= nr_cpu_ids)
		return -EINVAL;
	scenario = find_scenario(name);
	if (!scenario)
		return -ENOENT;

	cpumask_copy(&allowed, current->cpus_ptr);
	err = set_cpus_allowed_ptr(current, cpumask_of(here));
	if (err)
		return err;
	scenario->play();
	set_cpus_allowed_ptr(current, &allowed);
	return size;
}

static int lab_show(struct seq_file *file, void *unused)
{
	answers_show(file);
	return 0;
}

static int lab_open(struct inode *inode, struct file *file)
{
	return single_open(file, lab_show, NULL);
}

static const struct proc_ops lab_ops = {
	.proc_open = lab_open,
	.proc_read = seq_read,
	.proc_write = lab_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int scenarios_show(struct seq_file *file, void *unused)
{
	for (int i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
			seq_printf(file, "%s\n", scenario->name);
	return 0;
}

static void count_item(void *unused, struct work_struct *work, work_func_t function)
{
	atomic64_inc(&items_run);
}

static void count_hrtimer(void *unused, struct hrtimer *timer)
{
	atomic64_inc(&hrtimers_run);
}

static int count_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "%lld\n", atomic64_read(file->private));
	return 0;
}

static void start_counting(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "workqueue_execute_end"))
		BUG_ON(tracepoint_probe_register(tracepoint, count_item, NULL));
	if (!strcmp(tracepoint->name, "hrtimer_expire_exit"))
		BUG_ON(tracepoint_probe_register(tracepoint, count_hrtimer, NULL));
}

/* A guest is thrown away after any failure, so nothing is unwound and there is no unloading. */
static int __init lab_init(void)
{
	lab_queue = alloc_workqueue("lab", BOUND, 0);
	serial_queue = alloc_workqueue("lab_serial", BOUND, 1);
	BUG_ON(!lab_queue || !serial_queue);
	for_each_kernel_tracepoint(start_counting, NULL);
	BUG_ON(!proc_create("lab", 0666, NULL, &lab_ops));
	BUG_ON(!proc_create_single_data("lab_items", 0444, NULL, count_show, &items_run));
	BUG_ON(!proc_create_single_data("lab_hrtimers", 0444, NULL, count_show, &hrtimers_run));
	BUG_ON(!proc_create_single("lab_scenarios", 0444, NULL, scenarios_show));
	threads_init();
	timers_init();
	edu_init();
	return 0;
}
module_init(lab_init);

MODULE_DESCRIPTION("Kernel work of known count and length");
MODULE_LICENSE("GPL");
