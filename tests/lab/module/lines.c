// SPDX-License-Identifier: GPL-2.0
/* Interrupt lines that no device has. The module fires them itself, as a demultiplexer does. */
#include <linux/irq.h>
#include <linux/irqdesc.h>

#include "lab.h"

#define NR_LINES 2560 /* as on a machine with 40 NVMe disks of 64 queues */
#define NR_NESTED 10

static int first_line;

static void add_lines(int count)
{
	first_line = irq_alloc_descs(-1, 1, count, NUMA_NO_NODE);
	BUG_ON(first_line < 0);
}

static void request_line(int number, irq_handler_t handler, const char *name)
{
	int line = first_line + number;

	irq_set_chip_and_handler(line, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(line, IRQ_NOREQUEST);
	BUG_ON(request_irq(line, handler, IRQF_NO_THREAD, name, NULL));
}

static void remove_lines(int count)
{
	for (int i = 0; i < count; i++)
		free_irq(first_line + i, NULL);
	irq_free_descs(first_line, count);
}

static irqreturn_t handle_at_once(int irq, void *unused)
{
	return IRQ_HANDLED;
}

static void play_add_lines(void)
{
	add_lines(NR_LINES);
	for (int i = 0; i < NR_LINES; i++)
		request_line(i, handle_at_once, "lab-line");
}

static void play_fire_lines(void)
{
	for (int i = 0; i < NR_LINES; i++) {
		local_irq_disable();
		BUG_ON(generic_handle_irq(first_line + i));
		local_irq_enable();
	}
}

static void play_remove_lines(void)
{
	remove_lines(NR_LINES);
}

static irqreturn_t decline_at_once(int irq, void *unused)
{
	return IRQ_NONE;
}

/* For a second or two, a line fires that its only handler does not claim. */
static void play_unclaimed(void)
{
	add_lines(1);
	request_line(0, decline_at_once, "lab-unclaimed");
	for (int i = 0; i < 4000; i++) {
		local_irq_disable();
		BUG_ON(generic_handle_irq(first_line));
		local_irq_enable();
		if (i % 40 == 0)
			msleep(10);
	}
	remove_lines(1);
}

static struct atom atoms[NR_NESTED];

/* Half of its own time comes after the inner handlers, where an early exit would lose it. */
static irqreturn_t handle_nested(int irq, void *unused)
{
	struct atom *atom = &atoms[irq - first_line], *inner = atom + 1;

	atom_enter(atom);
	atom_spin(atom, 500 * US);
	if (inner < atoms + NR_NESTED) {
		inner->entry.after_ns = now_ns();
		BUG_ON(generic_handle_irq(irq + 1));
		inner->exit.before_ns = now_ns();
		atom->stolen_ns = inner->exit.after_ns - inner->entry.before_ns;
	}
	atom_spin(atom, 500 * US);
	atom_leave(atom);
	return IRQ_HANDLED;
}

static void play_nested(void)
{
	static char names[NR_NESTED][16];

	add_lines(NR_NESTED);
	for (int i = 0; i < NR_NESTED; i++) {
		snprintf(names[i], sizeof(names[i]), "lab-depth-%d", i + 1);
		request_line(i, handle_nested, names[i]);
	}
	memset(atoms, 0, sizeof(atoms));
	gate_close(GATE_INTERRUPTS, &atoms[0]);
	BUG_ON(generic_handle_irq(first_line));
	atoms[0].exit.before_ns = now_ns();
	local_irq_enable();
	for (int i = 0; i < NR_NESTED; i++)
		record(names[i], &atoms[i]);
	remove_lines(NR_NESTED);
}

const struct scenario line_scenarios[] = {
	{ "add_lines", play_add_lines },
	{ "fire_lines", play_fire_lines },
	{ "remove_lines", play_remove_lines },
	{ "unclaimed", play_unclaimed },
	{ "nested", play_nested },
	{},
};
