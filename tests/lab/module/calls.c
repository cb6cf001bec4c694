// SPDX-License-Identifier: GPL-2.0
/* What one CPU can make another do: call a function, or on x86 take an NMI. */
#include <linux/smp.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "lab.h"

#define ROUNDS 5

static void lab_ipi(void *atom)
{
	atom_run(atom, 2 * MS);
}

static void lab_ipi_fence(void *unused)
{
}

/* Two at once, so that the second has to wait for the first. */
static void call_twice(void)
{
	static call_single_data_t calls[2];
	struct atom atoms[2] = {};

	for (int i = 0; i < 2; i++) {
		calls[i] = (call_single_data_t){ .func = lab_ipi, .info = &atoms[i] };
		atoms[i].raise.after_ns = now_ns();
		BUG_ON(smp_call_function_single_async(THERE, &calls[i]));
		atoms[i].raise.before_ns = now_ns();
	}
	atom_await(&atoms[1]);
	smp_call_function_single(THERE, lab_ipi_fence, NULL, true);
	record_series("lab_ipi", atoms, 2);
}

static void play_ipi(void)
{
	for (int i = 0; i < ROUNDS; i++)
		call_twice();
}

#ifdef CONFIG_X86
static struct atom nmi_atom;
static u64 nmi_ns;

static int lab_nmi(unsigned int type, struct pt_regs *regs)
{
	atom_run(&nmi_atom, nmi_ns);
	return NMI_HANDLED;
}

u64 steal_by_nmi(u64 ns)
{
	static bool registered;

	/* It stays, since a guest has no other NMIs. */
	if (!registered)
		BUG_ON(register_nmi_handler(NMI_LOCAL, lab_nmi, 0, "lab"));
	registered = true;
	nmi_ns = ns;
	nmi_atom = (struct atom){ .entry.after_ns = now_ns() };
	apic->send_IPI_mask(cpumask_of(here), NMI_VECTOR);
	while (!smp_load_acquire(&nmi_atom.exit.after_ns))
		barrier();
	nmi_atom.exit.before_ns = now_ns();
	return nmi_atom.exit.after_ns - nmi_atom.entry.before_ns;
}

static void play_nmi(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		steal_by_nmi(500 * US);
		record("lab_nmi", &nmi_atom);
	}
}
#endif

const struct scenario call_scenarios[] = {
	{ "ipi", play_ipi },
#ifdef CONFIG_X86
	{ "nmi", play_nmi },
#endif
	{},
};
