// SPDX-License-Identifier: GPL-2.0
#include "collect/row_reader.h"

#include <string.h>

#include "collect/payloads.h"
#include "collect/sums.h"
#include "util/base.h"

void row_reader_open(struct row_reader *reader, struct tracer *tracer, struct names *names)
{
	*reader = (struct row_reader){
		.tracer = tracer,
		.names = names,
		.actors.names = names,
		.states = xcalloc(tracer->nr_rows, sizeof(*reader->states)),
		.budgets = xcalloc(tracer->settings.nr_cpus, sizeof(*reader->budgets)),
	};
}

void row_state_free(struct row_state *state)
{
	work_release(state->work);
	free(state->seen);
	*state = (struct row_state){ 0 };
}

void row_reader_close(struct row_reader *reader)
{
	for (uint32_t row = 0; row < reader->nr_states; row++)
		row_state_free(&reader->states[row]);
	actors_free(&reader->actors);
	free(reader->states);
	free(reader->budgets);
}

/* Does what the hooks could not. Parts and sources are later named after the row too. */
static void name_function(struct symbols *symbols, struct row_info *info)
{
	const char *symbol = symbols_function(symbols, info->name.func);

	symbol = symbols_unloaded(symbols, info->name.func + 1, info->modules_freed) ?: symbol;
	snprintf(info->name.symbol, SYMBOL_LEN, "%s", symbol);
	info->in_module = strchr(symbol, '[');
}

struct row_state *row_reader_state(struct row_reader *reader, uint32_t row)
{
	const struct tracer *tracer = reader->tracer;
	struct row_state *state;
	struct row_info *info;

	if (row >= tracer->nr_rows)
		return NULL;
	state = &reader->states[row];
	info = &tracer->row_infos[row];
	if (state->work)
		return state;
	if (!LOAD(info->id))
		return NULL;

	if (info->name.func && !info->name.symbol[0])
		name_function(&reader->names->symbols, info);
	state->work = names_row(reader->names, row);
	state->cpu = (int)info->cpu;
	state->overflow = work_is_overflow(state->work);
	state->shown = !info->hidden && (tracer->settings.shown & CLASS_BIT(info->name.class));
	reader->nr_named++;
	reader->nr_states = MAX(reader->nr_states, row + 1);
	return state;
}

void row_reader_name_new_rows(struct row_reader *reader)
{
	uint64_t taken = LOAD(reader->tracer->bpf->bss->rows_taken);

	if (reader->nr_named == taken)
		return;
	/* Rows are first handed out in order. */
	for (uint32_t row = 1; row <= MIN(taken, reader->tracer->nr_rows); row++)
		row_reader_state(reader, row);
}

/* Adds a row's new atoms to the interval. Gives the CPU time of all its atoms up to those. */
static uint64_t read_new_atoms(struct row_reader *reader, uint32_t index, struct interval *interval)
{
	const struct tracer *tracer = reader->tracer;
	struct row_state *state = &reader->states[index];
	struct row *row = interval_row(interval, state->work, state->cpu);
	uint64_t count, cpu_ns;

	if (!state->seen)
		state->seen = seen_new();
	count = sums_read(&tracer->rows[index], state->seen, &reader->actors, row, &cpu_ns);
	payloads_read(reader->tracer, index, row);
	/* Its CPU may have come and gone since the last look. */
	if (count)
		cpus_add(&interval->online, state->cpu);
	if (state->overflow)
		interval->lost.overflow += count;
	return cpu_ns;
}

void row_reader_read(struct row_reader *reader, uint32_t row, struct interval *interval,
		     uint64_t now_ns)
{
	struct row_state *state = &reader->states[row];
	const struct sums *sums = &reader->tracer->rows[row];
	uint64_t cpu_ns = LOAD(sums->cpu_ns), sequence = LOAD(sums->sequence);

	if (sequence != state->sequence || state->running || !state->active_ns)
		state->active_ns = now_ns;
	if (sequence != state->sequence && state->shown)
		cpu_ns = read_new_atoms(reader, row, interval);
	state->sequence = sequence;
	state->finished_ns = cpu_ns + LOAD(sums->moved_ns);
	state->running = false;
	state->running_ns = 0;
}

void row_reader_read_all(struct row_reader *reader, struct interval *interval, uint64_t now_ns)
{
	row_reader_name_new_rows(reader);
	for (uint32_t row = 1; row < reader->nr_states; row++)
		if (reader->states[row].work)
			row_reader_read(reader, row, interval, now_ns);
}

void row_reader_add_running(struct row_reader *reader, uint32_t row, uint64_t cpu_ns)
{
	reader->states[row].running = true;
	reader->states[row].running_ns += cpu_ns;
}

/* Finished and running time together never fall, though a racing reader may see them dip. */
uint64_t row_state_due_ns(const struct row_state *state)
{
	uint64_t total_ns = state->finished_ns + state->running_ns;

	return state->shown && total_ns > state->credited_ns ? total_ns - state->credited_ns : 0;
}

static void credit(struct row_state *state, struct interval *interval, uint64_t cpu_ns)
{
	struct row *row = interval_row(interval, state->work, state->cpu);

	state->credited_ns += cpu_ns;
	row->cpu_ns += cpu_ns;
	row_add_share(row, &(struct cpu_share){ .cpu = state->cpu, .cpu_ns = cpu_ns });
}

/* The order in which rows get their CPU time, when there is not enough for all. */
enum turn {
	TURN_FINISHED_WORK,
	TURN_FINISHED_TASK,
	TURN_RUNNING_WORK,
	TURN_RUNNING_TASK,
	TURN_IDLE,
	NR_TURNS,
};

static enum turn turn_of(const struct row_state *state)
{
	if (!class_has(state->work->class, IS_TASK))
		return state->running ? TURN_RUNNING_WORK : TURN_FINISHED_WORK;
	if (!state->work->number)
		return TURN_IDLE;
	return state->running ? TURN_RUNNING_TASK : TURN_FINISHED_TASK;
}

static void credit_turn(struct row_reader *reader, struct interval *interval, enum turn turn,
			uint64_t skew_ns)
{
	for (uint32_t row = 1; row < reader->nr_states; row++) {
		struct row_state *state = &reader->states[row];
		struct cpu_budget *budget = &reader->budgets[state->cpu];
		uint64_t due_ns = row_state_due_ns(state), cpu_ns = due_ns;

		if (!state->work || !due_ns || turn != turn_of(state))
			continue;
		if (!work_is_part(state->work)) {
			uint64_t carried_ns, excess_ns;

			cpu_ns = MIN(due_ns, interval->elapsed_ns - budget->credited_ns);
			carried_ns = MIN(due_ns - cpu_ns, skew_ns - budget->carried_ns);
			excess_ns = due_ns - cpu_ns - carried_ns;
			budget->credited_ns += cpu_ns;
			budget->carried_ns += carried_ns;
			state->credited_ns += excess_ns;
			interval->lost.excess_ns += excess_ns;
		}
		if (cpu_ns)
			credit(state, interval, cpu_ns);
	}
}

/*
 * Atoms go on ending while the rows are read, so a reading can be too high or too low by as long as
 * it took: its skew. A CPU that is always busy then exceeds this interval, or the next. So what
 * this reading and the slowest earlier one can explain is carried over, idle's time first. Anything
 * more was measured wrongly. It is dropped, and stated as a loss.
 */
void row_reader_credit_cpu_time(struct row_reader *reader, struct interval *interval,
				uint64_t skew_ns)
{
	for (uint32_t cpu = 0; cpu < reader->tracer->settings.nr_cpus; cpu++)
		reader->budgets[cpu].carried_ns = 0;
	for (enum turn turn = 0; turn < NR_TURNS; turn++)
		credit_turn(reader, interval, turn, skew_ns + reader->most_skew_ns);
	reader->last_skew_ns = skew_ns;
	reader->most_skew_ns = MAX(reader->most_skew_ns, skew_ns);
}

/* Readings before the last can explain no more than what is still being carried over. */
void row_reader_begin_interval(struct row_reader *reader)
{
	uint64_t carried_ns = 0;

	for (uint32_t cpu = 0; cpu < reader->tracer->settings.nr_cpus; cpu++) {
		carried_ns = MAX(carried_ns, reader->budgets[cpu].carried_ns);
		reader->budgets[cpu] = (struct cpu_budget){ 0 };
	}
	reader->most_skew_ns = MIN(reader->most_skew_ns, reader->last_skew_ns + carried_ns);
}
