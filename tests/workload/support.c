// SPDX-License-Identifier: GPL-2.0
/* What several loads need: failing, clocks, threads, a disk file and a partner. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "load.h"

#define DISK_DIRECTORY "/var/tmp"

/* In shared memory, since the partner may be a process. */
static struct partner {
	void (*step)(void);
	int cpu;
	atomic_bool running;
	sem_t wake;
	sem_t changed;
} * partner;

long must_succeed(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

long long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot run on CPU %d", cpu);
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run, argument);
	if (errno)
		err(1, "cannot start a thread");
	return thread;
}

int open_disk_file(int flags)
{
	static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];
	int fd = open(DISK_DIRECTORY, O_TMPFILE | O_RDWR | flags, 0600);

	if (fd < 0)
		err(1, "cannot make a file in %s", DISK_DIRECTORY);
	must(write(fd, block, sizeof(block)));
	must(fsync(fd));
	return fd;
}

int fork_follower(void)
{
	pid_t parent = getpid();
	pid_t child = must(fork());

	if (!child && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(1);
	return child;
}

static void *be_partner(void *unused)
{
	if (partner->cpu >= 0)
		pin_to(partner->cpu);
	while (!sem_wait(&partner->wake)) {
		sem_post(&partner->changed);
		while (partner->running)
			partner->step();
		sem_post(&partner->changed);
	}
	return unused;
}

static void make_partner(void (*step)(void), int cpu)
{
	partner = (void *)must(mmap(NULL, sizeof(*partner), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	partner->step = step;
	partner->cpu = cpu;
	sem_init(&partner->wake, true, 0);
	sem_init(&partner->changed, true, 0);
}

void start_partner_thread(void (*step)(void), int cpu)
{
	make_partner(step, cpu);
	start_thread(be_partner, NULL);
}

void start_partner_process(void (*step)(void))
{
	make_partner(step, -1);
	if (!fork_follower()) {
		be_partner(NULL);
		_exit(1);
	}
}

void set_partner_running(bool running)
{
	if (!partner)
		return;
	partner->running = running;
	if (running)
		sem_post(&partner->wake);
	must(sem_wait(&partner->changed));
}
