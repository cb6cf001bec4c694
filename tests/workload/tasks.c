// SPDX-License-Identifier: GPL-2.0
/* Loads that keep the scheduler busy. */
#include <err.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"

#define CROWD 2000

static int there[2], back[2];
static sem_t turns[CROWD];

static void yield(void)
{
	sched_yield();
}

static void open_yields(const struct settings *settings)
{
	(void)settings;
	start_partner_process(yield);
}

static void run_yields(unsigned int count)
{
	while (count--)
		yield();
}

static void open_wakeups(const struct settings *settings)
{
	char byte;

	(void)settings;
	must(pipe(there));
	must(pipe(back));
	if (fork_follower())
		return;
	while (read(there[0], &byte, 1) == 1)
		must(write(back[1], &byte, 1));
	_exit(1);
}

static void run_wakeups(unsigned int count)
{
	char byte = 0;

	while (count--) {
		must(write(there[1], &byte, 1));
		must(read(back[0], &byte, 1));
	}
}

static void run_forks(unsigned int count)
{
	int status;

	while (count--) {
		if (!must(fork())) {
			send_datagrams(1);
			_exit(0);
		}
		must(wait(&status));
		if (status)
			errx(1, "a child failed");
	}
}

static void *wait_for_turns(void *turn)
{
	while (!sem_wait(turn))
		;
	return NULL;
}

static void open_crowd(const struct settings *settings)
{
	(void)settings;
	for (unsigned int i = 0; i < CROWD; i++) {
		sem_init(&turns[i], false, 0);
		start_thread(wait_for_turns, &turns[i]);
	}
}

static void wake_crowd(unsigned int count)
{
	static unsigned int next;

	while (count--)
		must(sem_post(&turns[next++ % CROWD]));
}

static void spin(unsigned int count)
{
	long long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + count * 1000000LL;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		;
}

static void do_nothing(unsigned int count)
{
	(void)count;
}

const struct load task_loads[] = {
	{ "yields", "sched_yield to a second process, and back: two switches with -C", 32,
	  open_yields, run_yields },
	{ "wakeups", "a byte to a second process, and back: two wake-ups", 32, open_wakeups,
	  run_wakeups },
	{ "forks", "a process that sends one datagram and exits", 1, open_datagrams, run_forks },
	{ "crowd", "a wake-up of the next of 2,000 threads", 50, open_crowd, wake_crowd },
	{ "spin", "a millisecond of CPU time", 1, NULL, spin },
	{ "naps", "nothing, so with -R it is a loop on a timer", 1, NULL, do_nothing },
	{},
};
