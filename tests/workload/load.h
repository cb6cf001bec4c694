/* SPDX-License-Identifier: GPL-2.0 */
/* A load: one operation, repeated, each of which causes a known amount of kernel work. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

struct settings {
	int partner_cpu;     /* for a load that needs a thread on another CPU */
	const char *address; /* of the receiving socket */
	const char *netns;   /* of the receiving socket, as a path; or NULL */
};

struct load {
	const char *name;
	const char *help;
	unsigned int batch; /* operations that are timed together: the most that run() is given */
	void (*open)(const struct settings *settings);
	void (*run)(unsigned int count);
};

/* Each list ends with an entry that has no name. */
extern const struct load network_loads[], item_loads[], task_loads[], interrupt_loads[],
	memory_loads[];

/* The result of a call that gives a negative number and sets errno when it fails. */
#define must(call) must_succeed((long)(call), #call)
long must_succeed(long result, const char *call);

long long clock_ns(clockid_t clock);
void pin_to(int cpu);
pthread_t start_thread(void *(*run)(void *), void *argument);

/* An unnamed file of one block, on a disk, that is gone when the process is. */
#define BLOCK_BYTES 4096
int open_disk_file(int flags);

/*
 * A partner repeats a step while a round lasts, and sleeps between rounds. It is a thread on the
 * given CPU, or a process that shares the load's own.
 */
void start_partner_thread(void (*step)(void), int cpu);
void start_partner_process(void (*step)(void));
void set_partner_running(bool running);

/* Forks a child that ends when this process does. */
int fork_follower(void);

void open_datagrams(const struct settings *settings);
void send_datagrams(unsigned int count);
