// SPDX-License-Identifier: GPL-2.0
/* Real interrupts, from QEMU's "edu" device. They arrive on CPU 0. */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/sched/signal.h>

#include "lab.h"

#define EDU_VENDOR 0x1234
#define EDU_DEVICE 0x11e8
#define EDU_STATUS 0x24
#define EDU_RAISE 0x60
#define EDU_CLEAR 0x64

/* Even where the kernel puts handlers in threads. */
#define HARD (IRQF_SHARED | IRQF_NO_THREAD)

static void __iomem *registers;
static int line;
static struct atom atom, bystander;
static u64 handler_ns;

static int edu_probe(struct pci_dev *device, const struct pci_device_id *id)
{
	BUG_ON(pci_enable_device(device));
	registers = pci_iomap(device, 0, 0);
	line = device->irq;
	return 0;
}

void edu_init(void)
{
	static const struct pci_device_id ids[] = { { PCI_DEVICE(EDU_VENDOR, EDU_DEVICE) }, {} };
	static struct pci_driver driver = { .name = "lab", .id_table = ids, .probe = edu_probe };

	BUG_ON(pci_register_driver(&driver) || !registers);
}

static void acknowledge(void)
{
	iowrite32(ioread32(registers + EDU_STATUS), registers + EDU_CLEAR);
}

static irqreturn_t handle(int irq, void *unused)
{
	acknowledge();
	atom_run(&atom, handler_ns);
	return IRQ_HANDLED;
}

static irqreturn_t decline(int irq, void *unused)
{
	atom_run(&bystander, 50 * US);
	return IRQ_NONE;
}

static bool is_a_thread_awake(void)
{
	struct task_struct *task;
	bool awake = false;

	rcu_read_lock();
	for_each_process(task) if (str_has_prefix(task->comm, "irq/") && strstr(task->comm, "-lab"))
		awake |= task_state_to_char(task) != 'S' || READ_ONCE(task->on_cpu);
	rcu_read_unlock();
	return awake;
}

/* An interrupt that came before its thread slept would be part of the thread's last run. */
static void await_threads(void)
{
	while (is_a_thread_awake())
		usleep_range(100, 200);
}

static void interrupt_once(u64 ns)
{
	handler_ns = ns;
	gate_close(GATE_INTERRUPTS, &atom);
	iowrite32(1, registers + EDU_RAISE);
	gate_open(GATE_INTERRUPTS, &atom, 0);
	atom_await(&atom);
}

void thief_irq_request(void)
{
	BUG_ON(request_irq(line, handle, HARD, "lab-thief", &atom));
}

void thief_irq_free(void)
{
	free_irq(line, &atom);
}

u64 steal_by_irq(u64 ns)
{
	interrupt_once(ns);
	return atom.exit.after_ns - atom.entry.before_ns;
}

static void play_shared(void)
{
	BUG_ON(request_irq(line, handle, HARD, "lab-owner", &atom));
	BUG_ON(request_irq(line, decline, HARD, "lab-bystander", &bystander));
	for (int i = 0; i < 200; i++) {
		bystander = (struct atom){};
		interrupt_once(200 * US);
		atom.exit.before_ns = bystander.entry.before_ns;
		bystander.entry.after_ns = atom.exit.after_ns;
		record("lab-bystander", &bystander);
		record("lab-owner", &atom);
	}
	free_irq(line, &bystander);
	free_irq(line, &atom);
}

/* Every name is at one address, as after a driver has freed one and allocated the next. */
static void play_handler(const char *name, unsigned long flags, int count)
{
	static char buffer[16];

	strscpy(buffer, name, sizeof(buffer));
	BUG_ON(request_irq(line, handle, flags, buffer, &atom));
	for (int i = 0; i < count; i++) {
		await_threads();
		interrupt_once(1 * MS);
		record(name, &atom);
	}
	free_irq(line, &atom);
	strscpy(buffer, "freed", sizeof(buffer));
}

static void play_renamed(void)
{
	play_handler("lab-first", HARD, 10);
	play_handler("lab-second", HARD, 20);
}

static void play_plain(void)
{
	play_handler("lab-plain", IRQF_SHARED, 10);
}

static irqreturn_t wake_thread(int irq, void *unused)
{
	acknowledge();
	WRITE_ONCE(atom.raise.after_ns, now_ns());
	return IRQ_WAKE_THREAD;
}

static irqreturn_t handle_in_thread(int irq, void *unused)
{
	atom_run(&atom, 2 * MS);
	return IRQ_HANDLED;
}

/* Apart, since a thread takes CPU time to start and to stop. */
static void request_threaded(void)
{
	BUG_ON(request_threaded_irq(line, wake_thread, handle_in_thread, HARD, "lab-threaded",
				    &atom));
}

static void free_threaded(void)
{
	free_irq(line, &atom);
}

static void play_threaded(void)
{
	for (int i = 0; i < 10; i++) {
		await_threads();
		gate_close(GATE_THREADS, &atom);
		atom.raise.after_ns = 0;
		iowrite32(1, registers + EDU_RAISE);
		while (!READ_ONCE(atom.raise.after_ns))
			barrier();
		gate_open(GATE_THREADS, &atom, 3 * MS);
		atom_await(&atom);
		record("lab-threaded", &atom);
	}
}

static struct atom hung;

static irqreturn_t lab_hung_handler(int irq, void *unused)
{
	lab_stuck_here(&hung);
	return IRQ_HANDLED;
}

static void end_hung_handler(void)
{
	free_irq(line, &hung);
	record("lab-hung", &hung);
}

static void play_hang_handler(void)
{
	hung = (struct atom){ .raise.after_ns = now_ns() };
	BUG_ON(request_threaded_irq(line, wake_thread, lab_hung_handler, HARD, "lab-hung", &hung));
	on_release(end_hung_handler);
	iowrite32(1, registers + EDU_RAISE);
	atom_await_entry(&hung);
}

const struct scenario edu_scenarios[] = {
	{ "shared", play_shared },
	{ "renamed", play_renamed },
	{ "plain", play_plain },
	{ "request_threaded", request_threaded },
	{ "threaded", play_threaded },
	{ "free_threaded", free_threaded },
	{ "hang_handler", play_hang_handler },
	{},
};
