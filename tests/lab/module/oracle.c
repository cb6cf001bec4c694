// SPDX-License-Identifier: GPL-2.0
/* Turns the readings around each atom into the least and most that a right figure can be. */
#include "lab.h"

/* Two readings further apart than this had something else between them. */
#define GAP_NS (2 * US)
#define SLOW_NS (4 * MS)
#define MAX_ANSWERS 64

struct bounds {
	u64 least_total_ns, most_total_ns;
	u64 least_max_ns, most_max_ns;
};

struct answer {
	const char *name;
	u64 count;
	u64 maybe_slow; /* atoms whose CPU time may have reached SLOW_NS */
	struct bounds run, cpu, delay;
	struct atom last;
};

static struct answer answers[MAX_ANSWERS];

void spin(u64 ns)
{
	u64 last_ns = now_ns(), held_ns = 0;

	/* No cpu_relax(), at which QEMU would switch to another CPU. */
	while (held_ns < ns) {
		u64 step_ns = now_ns() - last_ns;

		last_ns += step_ns;
		if (step_ns < GAP_NS)
			held_ns += step_ns;
	}
}

void sleep_at_least(unsigned int ms)
{
	u64 end_ns = now_ns() + ms * MS;

	msleep(ms);
	while (now_ns() < end_ns)
		msleep(1);
}

void atom_enter(struct atom *atom)
{
	WRITE_ONCE(atom->entry.before_ns, now_ns());
}

void atom_spin(struct atom *atom, u64 ns)
{
	spin(ns);
	WRITE_ONCE(atom->own_ns, atom->own_ns + ns);
}

void atom_leave(struct atom *atom)
{
	smp_store_release(&atom->exit.after_ns, now_ns());
}

void atom_run(struct atom *atom, u64 ns)
{
	atom_enter(atom);
	atom_spin(atom, ns);
	atom_leave(atom);
}

void atom_suffer(struct atom *atom, u64 (*steal)(u64 ns), u64 ns)
{
	atom_enter(atom);
	atom_spin(atom, 1 * MS);
	atom->stolen_ns = steal(ns);
	atom_spin(atom, 1 * MS);
	atom_leave(atom);
}

void gate_close(enum gate gate, struct atom *atom)
{
	if (gate == GATE_THREADS)
		preempt_disable();
	else if (gate == GATE_SOFTIRQS)
		local_bh_disable();
	else
		local_irq_disable();
	*atom = (struct atom){ .raise.after_ns = now_ns() };
}

void gate_open(enum gate gate, struct atom *atom, u64 delay_ns)
{
	if (!atom->raise.before_ns)
		atom->raise.before_ns = now_ns();
	spin(delay_ns);
	atom->entry.after_ns = now_ns();
	if (gate == GATE_THREADS)
		preempt_enable();
	else if (gate == GATE_SOFTIRQS)
		local_bh_enable();
	else
		local_irq_enable();
}

void atom_await_entry(const struct atom *atom)
{
	while (!READ_ONCE(atom->entry.before_ns))
		usleep_range(100, 200);
}

void atom_await(struct atom *atom)
{
	while (!smp_load_acquire(&atom->exit.after_ns))
		usleep_range(100, 200);
	/* On PREEMPT_RT we may have preempted the softirq. This waits for it. */
	local_bh_disable();
	local_bh_enable();
}

static u64 since(u64 end_ns, u64 start_ns)
{
	return end_ns > start_ns ? end_ns - start_ns : 0;
}

static void add_bounds(struct bounds *bounds, u64 least_ns, u64 most_ns)
{
	bounds->least_total_ns += least_ns;
	bounds->most_total_ns += most_ns;
	bounds->least_max_ns = max(bounds->least_max_ns, least_ns);
	bounds->most_max_ns = max(bounds->most_max_ns, most_ns);
}

static void add_span(struct bounds *bounds, const struct instant *from, const struct instant *to)
{
	add_bounds(bounds, since(to->after_ns, from->before_ns),
		   since(to->before_ns, from->after_ns));
}

void record(const char *name, struct atom *atom)
{
	struct answer *answer = answers;
	u64 most_cpu_ns;

	if (!atom->exit.before_ns)
		atom->exit.before_ns = now_ns();
	if (!atom->entry.after_ns)
		atom->entry.after_ns = atom->raise.after_ns;
	most_cpu_ns = atom->exit.before_ns - atom->entry.after_ns - atom->stolen_ns;

	while (answer->name && strcmp(answer->name, name))
		BUG_ON(++answer == answers + MAX_ANSWERS - 1);
	answer->name = name;
	answer->count++;
	answer->maybe_slow += most_cpu_ns >= SLOW_NS;
	answer->last = *atom;
	add_span(&answer->run, &atom->entry, &atom->exit);
	add_span(&answer->delay, &atom->raise, &atom->entry);
	add_bounds(&answer->cpu, atom->own_ns, most_cpu_ns);
}

void record_series(const char *name, struct atom *atoms, int count)
{
	for (int i = 1; i < count; i++) {
		atoms[i].entry.after_ns = max(atoms[i].entry.after_ns, atoms[i - 1].exit.after_ns);
		atoms[i - 1].exit.before_ns = atoms[i].entry.before_ns;
	}
	if (!atoms[count - 1].exit.before_ns)
		atoms[count - 1].exit.before_ns = now_ns();
	for (int i = 0; i < count; i++)
		record(name, &atoms[i]);
}

static void show_bounds(struct seq_file *file, const char *key, const struct bounds *bounds)
{
	seq_printf(file, ", \"%s\": {\"total_ns\": [%llu, %llu], \"max_ns\": [%llu, %llu]}", key,
		   bounds->least_total_ns, bounds->most_total_ns, bounds->least_max_ns,
		   bounds->most_max_ns);
}

static void show_instant(struct seq_file *file, const char *key, const struct instant *instant)
{
	seq_printf(file, ", \"%s\": [%llu, %llu]", key, instant->after_ns, instant->before_ns);
}

void answers_show(struct seq_file *file)
{
	for (const struct answer *answer = answers; answer->name; answer++) {
		seq_printf(file, "{\"name\": \"%s\", \"count\": %llu, \"maybe_slow\": %llu",
			   answer->name, answer->count, answer->maybe_slow);
		show_bounds(file, "run", &answer->run);
		show_bounds(file, "cpu", &answer->cpu);
		show_bounds(file, "delay", &answer->delay);
		show_instant(file, "last_raise_ns", &answer->last.raise);
		show_instant(file, "last_entry_ns", &answer->last.entry);
		show_instant(file, "last_exit_ns", &answer->last.exit);
		seq_puts(file, "}\n");
	}
}

void answers_clear(void)
{
	memset(answers, 0, sizeof(answers));
}
