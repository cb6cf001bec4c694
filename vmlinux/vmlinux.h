/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel types that bpf/ reads, with only the fields that it reads. CO-RE finds their real
 * offsets at load time. Every type named here exists in every supported kernel, since libbpf
 * needs CAP_SYS_ADMIN to look for one that does not; a "___suffix" marks another layout of it.
 */
#pragma once

#include "bpf_abi.h"

#define PF_WQ_WORKER 0x00000020
#define PF_KTHREAD 0x00200000

#define TASK_RUNNING 0x00
#define TASK_INTERRUPTIBLE 0x01
#define TASK_DEAD 0x80

#define NMI_MASK 0x00f00000 /* of the preempt count */

#define IRQ_NONE 0
#define IRQ_HANDLED 1
#define IRQ_WAKE_THREAD 2
#define IRQTF_RUNTHREAD 0x1

#define LOCAL_TIMER_VECTOR 0xec
#define TICKDEV_MODE_ONESHOT 1

#define NET_RX_SOFTIRQ 3
#define NR_SOFTIRQS 10

#define WORK_STRUCT_PENDING 0x1
#define WORK_STRUCT_PWQ 0x4

#define TIMER_IRQSAFE 0x00200000

#define CSD_FLAG_LOCK 0x01
#define CSD_TYPE_IRQ_WORK 0x20 /* also set for a remote wake-up */

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct list_head {
	struct list_head *next;
	struct list_head *prev;
};

struct kernfs_node {
	const char *name;
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self; /* always the first field */
	int level;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct thread_info {
	__u64 preempt_count; /* arm64 only */
};

struct rq {
	unsigned int nr_running;
	__u64 clock;
};

struct cfs_rq {
	struct rq *rq;
};

struct sched_entity {
	struct cfs_rq *cfs_rq; /* with CONFIG_FAIR_GROUP_SCHED, for a task of any policy */
};

struct sched_info {
	__u64 run_delay;
	__u64 last_arrival;
	__u64 last_queued;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	unsigned int flags;
	int on_cpu;
	int on_rq;
	int wake_cpu;
	int nr_cpus_allowed;
	struct sched_entity se;
	struct sched_info sched_info;
	__u64 utime;
	int pid;
	int tgid;
	struct task_struct *group_leader;
	int *set_child_tid;
	void *worker_private;
	char comm[16];
	struct css_set *cgroups;
	int softirq_disable_cnt; /* PREEMPT_RT only */
};

struct task_struct___state {
	long state;
};

struct kthread {
	void *data;
};

struct irqaction {
	struct task_struct *thread;
	unsigned int irq;
	unsigned long thread_flags;
	const char *name;
};

typedef struct {
	long long counter;
} atomic64_t;

struct work_struct {
	atomic64_t data;
	struct list_head entry;
	void (*func)(struct work_struct *work);
};

struct workqueue_struct {
	struct list_head pwqs;
	char name[24];
};

struct worker_pool {
	int cpu;
	struct list_head worklist;
};

struct pool_workqueue {
	struct worker_pool *pool;
	struct workqueue_struct *wq;
	struct list_head inactive_works;
	struct list_head pwqs_node;
};

struct pool_workqueue___delayed {
	struct list_head delayed_works;
};

struct worker {
	void (*current_func)(struct work_struct *work);
	struct pool_workqueue *current_pwq;
	struct list_head scheduled;
	struct worker_pool *pool;
};

struct timer_list {
	void (*function)(struct timer_list *timer);
	__u32 flags;
};

struct delayed_work {
	struct timer_list timer;
};

struct kthread_worker {
	struct list_head work_list;
	struct task_struct *task;
	struct kthread_work *current_work;
};

struct kthread_work {
	struct list_head node; /* always the first field */
	void (*func)(struct kthread_work *work);
	struct kthread_worker *worker;
};

struct kthread_delayed_work {
	struct timer_list timer;
};

struct timerqueue_node {
	__s64 expires;
};

struct hrtimer_clock_base {
	int clockid;
	__s64 offset;
};

struct hrtimer {
	struct timerqueue_node node;
	int (*function)(struct hrtimer *timer);
	struct hrtimer_clock_base *base;
	__u8 is_soft;
};

struct clock_event_device {
	__s64 next_event;
	unsigned int next_event_forced;
};

enum tick_device_mode {
	TICKDEV_MODE_PERIODIC
};

struct tick_device {
	struct clock_event_device *evtdev;
	enum tick_device_mode mode;
};

struct net_device {
	char name[16];
};

struct napi_struct {
	struct net_device *dev;
};

struct __call_single_node {
	unsigned int u_flags;
};

struct __call_single_data {
	struct __call_single_node node;
	void (*func)(void *info);
};

struct mod_kallsyms {
	struct elf64_sym *symtab;
	unsigned int num_symtab;
	char *strtab;
	char *typetab;
};

struct module {
	char name[56];
	struct mod_kallsyms core_kallsyms;
};

struct seq_file;

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct bpf_iter__bpf_map_elem {
	struct bpf_iter_meta *meta;
	void *value;
};

#pragma clang attribute pop
