// SPDX-License-Identifier: GPL-2.0
/* The parts of the collector that need no kernel: rings, programs, iterators and CPU time. */
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>

#include "collect/ring.h"
#include "collect/row_reader.h"
#include "collect/tracer.h"
#include "unit.h"

#define RING_LENGTH 64
#define WRITERS 3
#define ATOMS_EACH 20000

static struct ring_head head;
static struct ring_slot slots[RING_LENGTH];

/* As the hooks do it. False if the ring is full, or a rival got the slot. */
static bool try_write(uint64_t writer, uint64_t number)
{
	uint64_t position = LOAD(head.position), lap = position / RING_LENGTH;
	struct ring_slot *slot = &slots[position % RING_LENGTH];

	if (ring_is_full_at(slot, lap) || !ring_claim(&head, slot, lap))
		return false;
	slot->atom = (struct slow_atom){ .row = writer, .run_ns = number, .cpu_ns = ~number };
	STORE(slot->seal, ring_seal(slot, position));
	return true;
}

static void *write_atoms(void *writer)
{
	for (uint64_t number = 0; number < ATOMS_EACH; number++)
		while (!try_write(*(uint64_t *)writer, number))
			sched_yield();
	return NULL;
}

TEST(a_ring_gives_each_atom_once_and_in_order_while_writers_race)
{
	struct ring ring = { .head = &head, .slots = slots, .length = RING_LENGTH };
	uint64_t ids[WRITERS], next[WRITERS] = { 0 };
	pthread_t writers[WRITERS];
	struct slow_atom atom;

	for (int i = 0; i < WRITERS; i++) {
		ids[i] = i;
		pthread_create(&writers[i], NULL, write_atoms, &ids[i]);
	}
	for (int got = 0; got < WRITERS * ATOMS_EACH; got++) {
		while (!ring_read(&ring, &atom))
			sched_yield();
		assert_int_equal(atom.run_ns, next[atom.row]++);
		assert_int_equal(atom.cpu_ns, ~atom.run_ns);
	}
	for (int i = 0; i < WRITERS; i++)
		pthread_join(writers[i], NULL);
	assert_false(ring_read(&ring, &atom));

	/* A slot that two rivals both passed is skipped, and a full ring refuses. */
	head.position++;
	for (int i = 1; i < RING_LENGTH; i++)
		assert_true(try_write(0, i));
	assert_false(try_write(0, 0));
	assert_true(ring_read(&ring, &atom));
	assert_int_equal(atom.run_ns, 1);
}

TEST(a_misspelt_program_name_is_refused)
{
	static const char *const wrong[] = { "timer__entre", "timer__entered", "timerz__enter",
					     "timer_enter",  "query__enter",   "engine__swich" };
	struct hook_name name;

	assert_true(hook_name_parse(&name, "irq_thread__inspect"));
	assert_true(name.class == CLASS_IRQ_THREAD && name.duty == DUTY_INSPECT);
	assert_true(hook_name_parse(&name, "irq__leave_vector"));
	assert_true(name.class == CLASS_IRQ && name.duty == DUTY_LEAVE);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(hook_name_parse(&name, wrong[i]));
}

/* These two stand in for libbpf's: the iterator is a file. */
static const char *iterator_path;

int bpf_link__fd(const struct bpf_link *link UNUSED)
{
	return 0;
}

int bpf_iter_create(int link_fd UNUSED)
{
	return open(iterator_path, O_RDONLY | O_CLOEXEC);
}

TEST(an_iterators_error_is_not_taken_for_its_end)
{
	size_t size;

	iterator_path = "/dev/null";
	assert_owned_text(tracer_iterate(NULL, &size), "");
	iterator_path = "/";
	assert_null(tracer_iterate(NULL, &size));
	assert_int_equal(errno, EISDIR);
}

enum {
	TASK_ROW = 1,
	ITEM_ROW,
	NR_ROWS
};

/* An interval of 1,000 ns on one CPU, read with this skew, in which a task and an item ran. */
static struct interval credit(struct row_reader *reader, uint64_t task_ns, uint64_t item_ns,
			      uint64_t skew_ns)
{
	struct interval interval = { .elapsed_ns = 1000 };

	row_reader_begin_interval(reader);
	reader->states[TASK_ROW].finished_ns += task_ns;
	reader->states[ITEM_ROW].finished_ns += item_ns;
	row_reader_credit_cpu_time(reader, &interval, skew_ns);
	return interval;
}

TEST(a_slow_reading_costs_a_task_and_not_an_item_and_excuses_nothing_later)
{
	const struct work *task = work_intern(&(struct work){ CLASS_SCHED, "task", .number = 7 });
	const struct work *item =
		work_intern(&(struct work){ .class = CLASS_WORKQUEUE, .name = "item" });
	struct tracer tracer = { .nr_rows = NR_ROWS, .settings.nr_cpus = 1 };
	const struct {
		uint64_t task_ns, skew_ns, excess_ns;
	} readings[] = { { 1300, 500, 0 }, { 900, 10, 0 }, { 100, 10, 0 }, { 1200, 10, 280 } };
	struct row_reader reader;

	row_reader_open(&reader, &tracer, NULL);
	reader.states[TASK_ROW] = (struct row_state){ .work = task, .shown = true };
	reader.states[ITEM_ROW] = (struct row_state){ .work = item, .shown = true };
	reader.nr_states = NR_ROWS;
	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		struct interval interval =
			credit(&reader, readings[i].task_ns, 100, readings[i].skew_ns);

		assert_int_equal(interval_find(&interval, item, 0)->cpu_ns, 100);
		assert_int_equal(interval.lost.excess_ns, readings[i].excess_ns);
		interval_free(&interval);
	}
	row_reader_close(&reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ring_gives_each_atom_once_and_in_order_while_writers_race),
		cmocka_unit_test(a_misspelt_program_name_is_refused),
		cmocka_unit_test(an_iterators_error_is_not_taken_for_its_end),
		cmocka_unit_test(
			a_slow_reading_costs_a_task_and_not_an_item_and_excuses_nothing_later),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
