// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs 0 and 1 each send the other up to a thousand NMIs a second. Unlike an NMI that a CPU sends
 * to itself, these land anywhere: in a BPF program, in a system call, or under a lock. x86 only.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

#include <asm/apic.h>
#include <asm/nmi.h>

static int storm_nmi(unsigned int type, struct pt_regs *regs)
{
	return NMI_HANDLED;
}

static int send_nmis(void *target)
{
	while (!kthread_should_stop()) {
		usleep_range(1000, 2000);
		apic->send_IPI_mask(target, NMI_VECTOR);
	}
	return 0;
}

/* The guest is thrown away afterwards, so there is no unloading. */
static int __init storm_init(void)
{
	BUG_ON(register_nmi_handler(NMI_LOCAL, storm_nmi, 0, "storm"));
	for (int cpu = 0; cpu < 2; cpu++) {
		struct task_struct *sender =
			kthread_create(send_nmis, (void *)cpumask_of(1 - cpu), "nmi_storm/%d", cpu);

		BUG_ON(IS_ERR(sender));
		kthread_bind(sender, cpu);
		sched_set_fifo_low(sender);
		wake_up_process(sender);
	}
	return 0;
}
module_init(storm_init);

MODULE_DESCRIPTION("NMIs that arrive at any moment");
MODULE_LICENSE("GPL");
