// SPDX-License-Identifier: GPL-2.0
/* The parts of the collector that need no kernel: rings, names of programs, and iterators. */
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>

#include "collect/ring.h"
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ring_gives_each_atom_once_and_in_order_while_writers_race),
		cmocka_unit_test(a_misspelt_program_name_is_refused),
		cmocka_unit_test(an_iterators_error_is_not_taken_for_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
