// SPDX-License-Identifier: GPL-2.0
/* The flight recorder's analysis, on random pasts whose answers are known. */
#include "collect/explain.h"
#include "unit.h"

#define LOG_LENGTH 1024
#define NR_HOLDERS 6 /* the first half are tasks, by pid, and the rest are works, by row */
#define FIRST_WORK (NR_HOLDERS / 2)
#define VICTIM 77
#define ROUNDS 300

static const char *const names[NR_HOLDERS] = { [FIRST_WORK] = "TIMER", "NET_RX", "eth0" };

struct made_up {
	struct cpu_state *cpu;
	struct record records[LOG_LENGTH];
	struct recorded_stack stacks[LOG_LENGTH / RECORDS_PER_STACK];
	uint64_t now_ns;
	uint64_t had_ns[NR_HOLDERS];
};

static struct work_ref name_work(UNUSED void *context, uint32_t row, UNUSED uint64_t ns)
{
	return (struct work_ref){ CLASS_SOFTIRQ, names[row] };
}

static void write_record(struct made_up *past, struct record record)
{
	record.ns = past->now_ns;
	past->records[past->cpu->recorder.nr_records++ % LOG_LENGTH] = record;
}

static void leave_cpu(struct made_up *past, uint32_t pid)
{
	write_record(past, (struct record){ .tag = record_tag(RECORD_SWITCH, pid),
					    .pid = pid,
					    .words = { 't' } });
}

static void spend_time(struct made_up *past, uint32_t holder)
{
	uint64_t ns = 1 + random_below(5000);

	past->now_ns += ns;
	past->had_ns[holder] += ns;
}

/* A task runs, and works begin and end on top of it. Each can be interrupted by a later row's. */
static void run_task(struct made_up *past, uint32_t pid)
{
	uint32_t holders[NR_HOLDERS] = { pid };
	uint64_t starts_ns[NR_HOLDERS] = { 0 };

	for (int depth = 0; depth >= 0;) {
		uint32_t row = FIRST_WORK + random_below(NR_HOLDERS - FIRST_WORK);

		spend_time(past, holders[depth]);
		if (row > holders[depth] && random_below(3)) {
			holders[++depth] = row;
			starts_ns[depth] = past->now_ns;
			continue;
		}
		if (depth)
			write_record(past, (struct record){ .tag = record_tag(RECORD_WORK, 0),
							    .row = holders[depth],
							    .start_ns = starts_ns[depth] });
		depth--;
	}
	leave_cpu(past, pid);
}

/* The victim is preempted, waits for this many time slices, and runs for a microsecond. */
static struct explanation explain_wait(struct made_up *made, int nr_slices, uint64_t *delay_ns)
{
	struct cpu_log log = { made->cpu = xcalloc(1, sizeof(*made->cpu)), made->records,
			       made->stacks, LOG_LENGTH };
	struct slow_atom times = { .raised_ns = made->now_ns = NS_PER_S, .tid = VICTIM };
	struct explained_atom atom = { .times = &times, .is_task = true, .waits_for_thread = true };
	struct past past = {
		.logs = &log, .nr_cpus = 1, .names.work = name_work, .max_cost = UINT64_MAX
	};
	struct explanation explanation;

	leave_cpu(made, VICTIM);
	while (nr_slices--)
		run_task(made, 1 + random_below(FIRST_WORK - 1));
	times.start_ns = made->now_ns;
	made->now_ns += times.run_ns = times.cpu_ns = NS_PER_US;
	leave_cpu(made, VICTIM);
	*delay_ns = times.start_ns - times.raised_ns;
	explain_set_window(&past, &times, 0, made->now_ns);
	explanation = explain_atom(&past, &atom);
	past_free(&past);
	return explanation;
}

static uint64_t held_ns(const struct profile *profile, int holder)
{
	uint64_t ns = 0;

	for_each_entry(entry, profile, PROFILE_DELAY) {
		const char *name = entry->holder.work.name;

		if (holder >= FIRST_WORK ? name && !strcmp(name, names[holder])
					 : entry->holder.task.pid == holder)
			ns += entry->ns;
	}
	return ns;
}

TEST(each_holder_has_exactly_its_time_or_the_rest_is_not_recorded)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct made_up *made = xcalloc(1, sizeof(*made));
		uint64_t delay_ns, named_ns = 0, unrecorded_ns = 0;
		struct explanation explanation =
			explain_wait(made, 1 + (int)random_below(round % 2 ? 20 : 1000), &delay_ns);
		bool fits = made->cpu->recorder.nr_records < LOG_LENGTH - 32;

		for (int holder = 1; holder < NR_HOLDERS; holder++) {
			uint64_t ns = held_ns(explanation.profile, holder);

			assert_in_range(ns, fits ? made->had_ns[holder] : 0, made->had_ns[holder]);
			named_ns += ns;
		}
		for_each_entry(entry, explanation.profile, PROFILE_DELAY)
			if (entry->stack && !strcmp(entry->stack, NOT_RECORDED "\n"))
				unrecorded_ns += entry->ns;
		assert_int_equal(named_ns + unrecorded_ns, delay_ns);
		assert_true(named_ns);
		assert_true(unrecorded_ns || made->cpu->recorder.nr_records <= LOG_LENGTH);
		explanation_free(&explanation);
		free(made->cpu);
		free(made);
	}
}

TEST(slices_nest_however_they_overlapped)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct slice slices[40];
		size_t count;

		for (size_t i = 0; i < ARRAY_SIZE(slices); i++) {
			slices[i] = (struct slice){ .start_ns = random_below(200),
						    .cpu = (int)random_below(2),
						    .is_task = !random_below(4) };
			slices[i].end_ns = slices[i].start_ns + random_below(50);
		}
		count = slices_nest(slices, ARRAY_SIZE(slices));
		assert_true(count);
		for (size_t i = 0; i < count; i++)
			for (size_t later = i + 1; later < count; later++)
				assert_true(slices[i].cpu != slices[later].cpu ||
					    slices[later].start_ns >= slices[i].end_ns ||
					    slices[later].end_ns <= slices[i].end_ns);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_holder_has_exactly_its_time_or_the_rest_is_not_recorded),
		cmocka_unit_test(slices_nest_however_they_overlapped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
