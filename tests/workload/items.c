// SPDX-License-Identifier: GPL-2.0
/* Loads that queue work items. */
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "load.h"

#define BATCH 64
#define MANY 4096

static aio_context_t context;
static struct iocb request = { .aio_lio_opcode = IOCB_CMD_FSYNC };
static struct iocb *requests[MANY];
static int master, slave;

static void open_aio(int fd, unsigned int depth)
{
	request.aio_fildes = fd;
	for (unsigned int i = 0; i < depth; i++)
		requests[i] = &request;
	must(syscall(SYS_io_setup, depth, &context));
}

static void open_fsyncs(const struct settings *settings)
{
	(void)settings;
	open_aio(must(memfd_create("workload", 0)), BATCH);
}

/* The priority, where it is allowed, keeps the worker off the CPU while a batch is queued. */
static void open_backlog(const struct settings *settings)
{
	(void)settings;
	setpriority(PRIO_PROCESS, 0, -20);
	open_aio(must(memfd_create("workload", 0)), MANY);
}

static void open_disk_fsyncs(const struct settings *settings)
{
	(void)settings;
	open_aio(open_disk_file(0), 1);
}

static void run_fsyncs(unsigned int count)
{
	static struct io_event events[MANY];

	for (long left = count; left;)
		left -= must(syscall(SYS_io_submit, context, left, requests));
	for (long left = count; left;)
		left -= must(syscall(SYS_io_getevents, context, left, left, events, NULL));
	if (events[0].res)
		errx(1, "an fsync failed with %lld", (long long)events[0].res);
}

/* This task starts the writing, which leaves the item little to do but wait for it. */
static void run_disk_fsyncs(unsigned int count)
{
	static char data[1 << 20];

	must(pwrite(request.aio_fildes, data, sizeof(data), 0));
	must(sync_file_range(request.aio_fildes, 0, 0, SYNC_FILE_RANGE_WRITE));
	run_fsyncs(count);
}

static void open_terminal(const struct settings *settings)
{
	struct termios modes;

	(void)settings;
	master = must(posix_openpt(O_RDWR | O_NOCTTY));
	must(unlockpt(master));
	slave = must(open(ptsname(master), O_RDWR | O_NOCTTY));
	must(tcgetattr(slave, &modes));
	cfmakeraw(&modes);
	must(tcsetattr(slave, TCSANOW, &modes));
}

static void press_keys(unsigned int count)
{
	char key = 'x';

	while (count--) {
		must(write(master, &key, 1));
		must(read(slave, &key, 1));
	}
}

/* Freeing a mount namespace waits for an expedited RCU grace period. */
static void replace_namespace(unsigned int count)
{
	while (count--)
		must(unshare(CLONE_NEWNS));
}

const struct load item_loads[] = {
	{ "fsyncs", "an AIO fsync in memory: one aio_fsync_work", BATCH, open_fsyncs, run_fsyncs },
	{ "backlog", "the same, 4,096 at a time", MANY, open_backlog, run_fsyncs },
	{ "disk-fsyncs", "the same on a dirty disk file, so that the item sleeps", 1,
	  open_disk_fsyncs, run_disk_fsyncs },
	{ "keys", "a byte through a pseudo-terminal: one flush_to_ldisc, on an unbound queue", 16,
	  open_terminal, press_keys },
	{ "grace-periods", "an expedited RCU grace period: from Linux 6.9, kthread_work", 1, NULL,
	  replace_namespace },
	{},
};
