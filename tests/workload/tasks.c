// SPDX-License-Identifier: GPL-2.0
/* Loads that keep the scheduler busy. */
#include <err.h>
#include <sched.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "load.h"

static int there[2], back[2];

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

static long long cpu_time_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void spin(unsigned int count)
{
	long long end_us = cpu_time_us() + count * 1000LL;

	while (cpu_time_us() < end_us)
		;
}

const struct load task_loads[] = {
	{ "yields", "sched_yield to a second process, and back: two switches with -C", 32,
	  open_yields, run_yields },
	{ "wakeups", "a byte to a second process, and back: two wake-ups", 32, open_wakeups,
	  run_wakeups },
	{ "forks", "a process that sends one datagram and exits", 1, open_datagrams, run_forks },
	{ "spin", "a millisecond of CPU time", 1, NULL, spin },
	{},
};
