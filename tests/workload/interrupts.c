// SPDX-License-Identifier: GPL-2.0
/* Loads that cause interrupts: from a disk, from timers and from another CPU. */
#include <fcntl.h>
#include <linux/membarrier.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "load.h"

#define SLEEPERS 64
#define ANSWER_NS 50000

static int fd;
static atomic_bool partner_seen;

static void open_reads(const struct settings *settings)
{
	(void)settings;
	fd = open_disk_file(O_DIRECT);
}

static void run_reads(unsigned int count)
{
	static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];

	while (count--)
		must(pread(fd, block, sizeof(block), 0));
}

static void open_timerfd(const struct settings *settings)
{
	(void)settings;
	fd = must(timerfd_create(CLOCK_MONOTONIC, 0));
}

static void await_timer(unsigned int count, int flags, const struct itimerspec *time)
{
	uint64_t expiries;

	while (count--) {
		must(timerfd_settime(fd, flags, time, NULL));
		must(read(fd, &expiries, sizeof(expiries)));
	}
}

static void run_timerfd(unsigned int count)
{
	const struct itimerspec soon = { .it_value.tv_nsec = 100000 };

	await_timer(count, 0, &soon);
}

/* That is how systemd says "now". */
static void run_overdue(unsigned int count)
{
	const struct itimerspec long_ago = { .it_value.tv_nsec = 1 };

	await_timer(count, TFD_TIMER_ABSTIME, &long_ago);
}

static void open_timeouts(const struct settings *settings)
{
	const struct timeval tick = { .tv_usec = 1 };

	(void)settings;
	fd = must(socket(AF_INET, SOCK_DGRAM, 0));
	must(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof(tick)));
}

static void *time_out(void *unused)
{
	char byte;

	recv(fd, &byte, 1, 0);
	return unused;
}

/* A timeout lasts a tick or two, so many wait at once. */
static void run_timeouts(unsigned int count)
{
	pthread_t threads[SLEEPERS];

	for (unsigned int i = 0; i < count; i++)
		threads[i] = start_thread(time_out, NULL);
	for (unsigned int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void stay_on_cpu(void)
{
	if (!partner_seen)
		partner_seen = true;
}

static bool partner_answers_at_once(void)
{
	long long deadline_ns = clock_ns(CLOCK_MONOTONIC) + ANSWER_NS;
	bool seen;

	partner_seen = false;
	do {
		seen = partner_seen;
		if (clock_ns(CLOCK_MONOTONIC) > deadline_ns)
			return false;
	} while (!seen);
	return true;
}

/*
 * No interrupt is sent while another task has the partner's CPU. A late answer proves nothing: it
 * may have come while this thread was preempted, and on a busy machine the two can keep running
 * at alternate times. Sleeping breaks that rhythm.
 */
static void wait_for_partner(void)
{
	while (!partner_answers_at_once())
		usleep(100);
}

/* Only a CPU that is running one of this process's threads is sent an interrupt. */
static void open_other_cpu(const struct settings *settings)
{
	must(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0));
	start_partner_thread(stay_on_cpu, settings->partner_cpu);
}

static void run_membarriers(unsigned int count)
{
	wait_for_partner();
	while (count--)
		must(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0));
}

static void run_munmaps(unsigned int count)
{
	wait_for_partner();
	while (count--) {
		long page = must(mmap(NULL, 1, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));

		must(munmap((void *)page, 1));
	}
}

const struct load interrupt_loads[] = {
	{ "reads", "an O_DIRECT read: one disk interrupt", 1, open_reads, run_reads },
	{ "timerfd", "a wait of 100 us: one timerfd_tmrproc", 1, open_timerfd, run_timerfd },
	{ "overdue", "a timerfd set for the absolute time 1 ns", 1, open_timerfd, run_overdue },
	{ "timeouts", "a socket timeout: one process_timeout", SLEEPERS, open_timeouts,
	  run_timeouts },
	{ "membarriers", "a membarrier: one ipi_mb, if the thread on the -P CPU is running", 16,
	  open_other_cpu, run_membarriers },
	{ "munmaps", "a munmap: one TLB shootdown, on the same condition", 16, open_other_cpu,
	  run_munmaps },
	{},
};
