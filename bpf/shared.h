/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of everything that the BPF programs share with the collector. */
#pragma once

#include "bpf/buckets.h"
#include "bpf/classes.h"

#ifndef __bpf__
#include <linux/types.h>
#include <stdbool.h>
#endif

#define CACHE_ALIGNED __attribute__((aligned(64)))

#define TASK_NAME_LEN 16
#define TEXT_LEN 64
#define SYMBOL_LEN 128
#define CGROUP_NAMES_LEN 512
#define STACK_FRAMES 32
#define MAX_PERF_COUNTERS 8
#define NR_VECTORS 16	/* of softirqs */
#define ROW_BUCKETS 256 /* the power of two above HIST_BUCKETS */

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/*
 * Claims a word that is free, by adding a mark to it. Linux 5.10's only atomic instruction is an
 * add that gives no result, so each rival adds and then reads. One who reads more than its own mark
 * has lost, and takes the mark back. At most one wins, but all may lose.
 */
static inline __attribute__((always_inline)) bool try_claim(__u64 *word, __u64 free, __u64 mark)
{
	if (*(volatile __u64 *)word != free)
		return false;
	__sync_fetch_and_add(word, mark);
	if (__builtin_expect(*(volatile __u64 *)word == free + mark, 1))
		return true;
	__sync_fetch_and_add(word, -mark);
	return false;
}

/* What to find out about an atom's task, or its source. */
enum {
	WANT_NAME = 1 << 0,
	WANT_CGROUP = 1 << 1,
	WANT_STACK = 1 << 2,
	WANT_PID_FILTER = 1 << 3,
	WANT_CGROUP_FILTER = 1 << 4,
	WANT_FILTER = WANT_PID_FILTER | WANT_CGROUP_FILTER,
};

/* Only weights depend on this, so it need not be the kernel's true tick. */
#define USUAL_TICK_NS 4000000ULL

/* What takes the samples of a profile. */
enum sampler_kind {
	SAMPLER_NONE, /* there are no profiles */
	SAMPLER_TIMER,
	SAMPLER_COUNTER,
	SAMPLER_TICK,
};

/* Fixed before loading, so the verifier removes the code of whatever is off. */
struct settings {
	__u32 shown;   /* CLASS_BIT()s that the user selected */
	__u32 traced;  /* those, and the ones that their figures depend on */
	__u32 delayed; /* those whose raise is watched */
	__u32 split;   /* those whose rows are split by task or by source */
	__u32 task_wants;
	__u32 source_wants;
	__u32 max_fine_rows; /* see enum grain */
	__u32 max_work_rows;
	__u32 class_reserve; /* rows that each traced class can count on */
	__u32 ring_length;
	__u32 history_length; /* a power of two; 0 if no holders are wanted */
	__u32 log_length;     /* of the flight recorder: a power of two, or 0 if it is off */
	__u32 cpu_controller; /* its index among the cgroup controllers */
	__u32 nr_cpus;
	__u32 nr_counters;
	__u32 nr_stack_slots; /* even; 0 if rows have no profiles */
	__u8 sampler;	      /* enum sampler_kind */
	bool profiles_only_slow;
	bool slow_entries; /* splits, filters or counters keep every entry off the fast path */
	bool split_by_source;
	bool tasks_by_comm; /* these three are --tasks */
	bool tasks_by_pid;
	bool tasks_by_tid;
	bool streaming;
	bool sees_switches;
	bool sees_wakeups;   /* see run_queue.h */
	bool copies_modules; /* see module_symbols.h */
	bool has_snprintf;
	bool has_counter_times;
	bool has_string_loads;
	bool has_tasklet_argument;
	bool has_cpu_cgroup_v1;
	__s64 tick_device_offset; /* from a CPU's run queue to its struct tick_device, or 0 */
	__s64 short_delay_ns;	  /* below this, no delay has its holder looked for */
	__s64 long_delay_ns;	  /* from this on, every delay has its holder looked for */
	__u64 sample_period_ns;
	__u64 slow_cpu_ns;
	__u64 slow_run_ns;
	__u64 slow_delay_ns;
};

struct task_id {
	union {
		char comm[TASK_NAME_LEN];
		__u64 words[2];
	};
	__u32 pid;
	__u32 is_idle; /* kept only in struct context, whose cache line has no other room */
};

/* --- Rows --- */

/* When and where a maximum happened. */
struct peak {
	__u64 start_ns;
	struct task_id task;
	__u64 holder; /* of a delay: see holders.h */
};

struct tally {
	__u64 total_ns;
	__u64 max_ns; /* the one field that the collector clears, as it reads it */
};

/* The sums of one work on one CPU. Only that CPU writes them, so no update is atomic. */
struct sums {
	__u64 sequence; /* twice the count, and odd while an atom is being added */
	__u64 cpu_ns;
	__u64 delayed; /* atoms with a delay */
	struct tally run;
	struct tally delay;
	__u64 untimed;	/* atoms whose entry was not seen */
	__u64 moved_ns; /* CPU time of atoms that went on in another row; added atomically */
	__u64 extras[NR_EXTRAS];
	struct peak run_peak;
	struct peak delay_peak;

	/* These wrap, which is harmless: the collector takes differences every few seconds. */
	__u32 run_buckets[ROW_BUCKETS] CACHE_ALIGNED;
	__u32 delay_buckets[ROW_BUCKETS];
};

/* A work's name, copied when first seen, since its device or module may not last. */
struct name {
	__u64 func;
	__u32 number;
	__u8 class;
	bool is_other;
	char symbol[SYMBOL_LEN]; /* "func [module]"; empty if the collector must look it up */
	char text[TEXT_LEN];	 /* a handler, device or task; or, with func, a queue */
};

/* When room runs out, an atom goes to a row of the next coarser grain. */
enum grain {
	GRAIN_FINE, /* a task, or a work under a split: these come and go */
	GRAIN_WORK,
	GRAIN_CLASS, /* "(other)", for which there is always room */
};

/* What a row is about. It is written once, when the row is handed out. */
struct row_info {
	__u64 id;  /* of its work and splits; written last, and 0 while the row is free */
	__u64 key; /* of its work alone */
	__u64 since_ns;
	struct name name;
	struct task_id process; /* of a user's thread, under --tasks pid */
	__u32 modules_freed;	/* as of when it was named */
	__u32 cpu;
	__u32 parent; /* the row of a part's parent */
	bool is_part;
	__u8 grain;
	bool overflow; /* it has atoms that belong in a finer row */
	bool hidden;   /* it has atoms that a filter refused */
	bool in_module;
};

/* Rows in use are counted by class, but those of splits apart, and "(other)" rows not at all. */
#define SPLIT_ROWS NR_CLASSES

struct row_counts {
	__u64 of[NR_CLASSES + 1];
};

/* The rows that are in use, or are reserved for a class. */
static inline __attribute__((always_inline)) __u64 rows_committed(const struct row_counts *counts,
								  __u32 traced, __u64 class_reserve)
{
	__u64 committed = counts->of[SPLIT_ROWS];

	for (int class = 0; class < NR_CLASSES; class ++)
		if (traced & CLASS_BIT(class))
			committed += counts->of[class] > class_reserve ? counts->of[class]
								       : class_reserve;
	return committed;
}

/* A row's key in row_ids. */
static inline __u64 row_key(__u64 id, __u32 cpu)
{
	return id + cpu;
}

/* A task or a source. What was not asked for is zero. */
struct actor {
	bool is_work;
	bool cgroup_cut; /* its path did not fit */
	bool cgroup_is_v1;
	struct task_id task;
	struct name work;
	__u64 cgroup_id;
	char cgroup_names[CGROUP_NAMES_LEN]; /* from the leaf up, each with its NUL */
	__u64 stack[STACK_FRAMES];
};

/* The maps keep only as much of an actor as is wanted. */
static inline __u32 actor_size(const struct settings *settings)
{
	__u32 wants = settings->task_wants | settings->source_wants;

	if (wants & WANT_STACK)
		return sizeof(struct actor);
	return wants & WANT_CGROUP ? __builtin_offsetof(struct actor, stack)
				   : __builtin_offsetof(struct actor, cgroup_names);
}

/* Who made an atom wait, and the kernel stack that it was caught in, if any. */
struct holder {
	bool is_work;
	bool is_asleep; /* the stack is where it slept, and not where a tick interrupted it */
	struct task_id task;
	struct name work;
	__u64 modules_freed;
	__u64 stack[STACK_FRAMES];
};

/* A key of wanted_cgroups. The two hierarchies number their cgroups apart. */
static inline __u64 cgroup_key(__u64 id, bool is_v1)
{
	return id << 1 | is_v1;
}

/* row_actors has two entries for each row. */
enum {
	ROW_TASK,
	ROW_SOURCE,
	ROW_ACTORS
};

/* --- Atoms under way --- */

/* Work of a higher level interrupts that of a lower one. */
enum level {
	LEVEL_THREAD,
	LEVEL_SOFT,
	LEVEL_HARD,
	LEVEL_NONE,
};

enum {
	FRAME_HAS_TASK = 1 << 0,
	FRAME_MOVED = 1 << 1,
	FRAME_UNTIMED = 1 << 2,	  /* it began before start_ns, at some unknown time */
	FRAME_UNCOUNTED = 1 << 3, /* only its CPU time counts */
	FRAME_SLOW_EXIT = 1 << 4, /* any flag keeps its exit off the fast path; this does no more */
	FRAME_SLEPT = 1 << 5,
	FRAME_PREEMPTED = 1 << 6,  /* the last time that it was parked; set only for profiles */
	FRAME_OTHER_TASK = 1 << 7, /* it is in the row of a task that it displaced after a pause */
};

/* An atom that has entered and not yet left. */
struct frame {
	__u64 start_ns;	 /* written last and cleared first: 0 means that the rest is in flux */
	__u64 base_ns;	 /* the own clock at entry: see struct context */
	__u64 raised_ns; /* or 0 */
	__u64 key;	 /* a hash of the work's identity */
	__u64 func;
	__u64 text; /* the kernel address of name.text */
	__u32 number;
	__u32 row;
	union {
		struct {
			__u8 class;
			__u8 level;
			bool is_part;
			__u8 flags;
		};
		__u32 kind;
	};
	__u32 holder_check; /* the low half of raised_ns, if holder is for this atom */

	__u64 moved_ns CACHE_ALIGNED; /* with FRAME_MOVED: CPU time credited to earlier rows */
	__u64 task_actor;
	__u64 source_actor;
	struct task_id task; /* with FRAME_HAS_TASK */
	__u64 holder;
	/* with FRAME_SLEPT: itself as a holder, where it last slept long; or 0 */
	__u64 sleep_holder;
};

#define MAX_DEPTH 7
#define SLICE MAX_DEPTH /* the frame of the current task itself, above the stack */
#define NR_FRAMES 8
#define PARKED_DEPTH 3 /* a thread's work, a softirq on PREEMPT_RT, and a part of that */

/*
 * The work under way in one task. The *own clock* is the time less the sum of spent_ns: it stands
 * still while other work runs or the task is off its CPU, so an atom's CPU time is how far the own
 * clock moved. Each level adds only to its own sum, so no writer can interrupt another.
 */
struct context {
	__u64 spent_ns[LEVEL_NONE];
	__u64 paused_ns; /* when the own clock last stood still */
	__u8 depth;
	__u8 role;
	__u16 cpu;
	__u32 nr_spans; /* ever written to the CPU's history. It is here to share the cache line. */
	struct task_id thread; /* with a thread id; zero for a user's task while it runs */
};

#define PREFIX_STOPPER 0x6f6974617267696dULL /* "migratio", as it loads */

/* Tracepoints are silent on an offline CPU, so the thread that stopped it seems to run on. */
static inline bool may_be_offline(const struct context *context, const struct frame *slice)
{
	return context->thread.pid && context->thread.pid == slice->number &&
	       context->thread.words[0] == PREFIX_STOPPER;
}

/* The context of a task that was switched out in mid-atom. Depth 0 marks a thread to adopt. */
struct parked {
	struct context context;
	struct frame frames[PARKED_DEPTH];
};

struct raise {
	__u64 ns;
	__u64 source_actor;
};

/* A softirq vector is pending while first.ns differs from served_ns. */
struct vector {
	struct raise first; /* these two are written by raises alone */
	struct raise again;
	__u64 served_ns; /* and these by entries alone */
	__u64 served_again_ns;
} CACHE_ALIGNED;

enum role {
	ROLE_TASK,
	ROLE_WORKER,
	ROLE_IRQ_THREAD,
	ROLE_SOFTIRQ_THREAD,
	ROLE_UNKNOWN, /* set by the collector: adopt what was running before the hooks were */
};

struct memo {
	__u64 actor;
	__u64 check; /* actor ^ the question, so a half-written pair never matches */
};

struct faults {
	__u64 unpaired;
	__u64 switches; /* that must have happened, and were not passed on */
	__u64 delays;
	__u64 lines;
	__u64 stacks;
};

/* A stretch of time that a work or a task had: see spans.h. */
struct span {
	__u64 end_ns;
	__u32 length_ns;
	__u32 who; /* a work's row, or SPAN_OF_TASK and a pid */
	union {
		__u64 comm_words[2]; /* of a task */
		__u64 sleep_holder;  /* of an item, in its queue's ring */
	};
};

#define DRIFT_SHIFT 20
#define DRIFT_UNIT (1LL << DRIFT_SHIFT)

#define SPAN_OF_TASK (1U << 31)
#define MAX_SPAN_NS 0xffffffffU
#define HISTORY_LENGTH 128
#define NR_SAMPLES 256
#define NR_CAUGHT 8

/* A stack that was taken at a tick. The span's length is how late the tick was. */
struct caught {
	struct span when;
	__u64 stack[STACK_FRAMES];
};

/* The last context switch that was looked at, and the task that it brought. */
struct last_switch {
	__u64 ns;
	__u64 queued_ns; /* when that task was put on this CPU's run queue, or 0 */
	__u32 tid;
	bool can_move; /* to another CPU */
};

struct last_search {
	__u64 key;
	__u64 from_ns;
	__u64 to_ns;
	__u64 holder;
};

struct sampler_state {
	__u64 fired_ns;	     /* when the sampler last ran, */
	__u64 interrupts_ns; /* and how much time interrupts had had by then */
	__u64 sampled_ns;    /* when it last took a stack */
	__u64 touched_ns;    /* when an atom last got a stack or a holder */
	__u64 away_ns;	     /* how long the task that was last resumed had been away */
	bool is_on;	     /* set by the collector for the CPUs that are wanted */
	bool at_tick;	     /* and this for those that have no perf event */
	bool has_fired;	     /* these two are about the interrupt that is under way */
	__u8 nr_timers;
};

/* See recorder.h. */
struct recorder_state {
	__u64 nr_records; /* both since the start */
	__u64 nr_stacks;
	__u64 tick_ns;
	struct task_id process; /* of the current thread */
	__u32 tid;
};

/* An entry of the row cache is a row's id ^ its number: one word, which no interrupt can tear. */
#define ROW_CACHE_BITS 10
#define ROW_CACHE_LEN (1 << ROW_CACHE_BITS)
#define ROW_LIMIT (1 << 21)
#define NR_MEMOS 32

struct cpu_state {
	struct context context; /* this and the first frames are a struct parked */
	struct frame frames[NR_FRAMES];

	struct task_id leaving;	  /* the process whose thread is being switched out */
	struct task_id displaced; /* the task that the current kernel thread took over from */
	__u64 displaced_actor;
	__u64 paying_actor; /* the same, but looking back past kernel threads that went to sleep */
	__u64 first_task_actor; /* with FRAME_OTHER_TASK: the task that frame 0 entered with */
	__u64 locking;		/* how many programs here may hold the lock of a map: see locks.h */
	bool in_nmi;
	__u8 too_deep; /* atoms under way for which there was no frame */
	__u32 ring;
	struct last_switch last_switch;
	__u64 run_queue;       /* its address, once known */
	__s64 clock_offset_ns; /* from the scheduler's clock to ours */
	__u64 clock_offset_at_ns;

	__u64 timer_device; /* the address of its struct clock_event_device, or 0 */
	__u64 tick_ns;	    /* when the last sample was taken, and how two clocks stood then */
	bool in_tick;
	__u64 interrupts_at_tick_ns;
	__u64 user_time_at_tick_ns;
	__u32 nr_samples;
	__u32 nr_caught;

	/* Set by the collector: how much of the slice with this start it has put in an interval. */
	struct {
		__u64 start_ns;
		__u64 cpu_ns;
	} reported_slice;

	struct {
		__u64 address;
		__u64 pwq;
		__u64 queue;
		__u64 queue_hash;
	} worker;	   /* what is known of the current one */
	__u64 poll_end_ns; /* when the last device poll ended, by both clocks */
	__u64 poll_end_own_ns;
	__u64 expiring_timer;
	/* For address_of(). Hooks that can interrupt each other must not share one. */
	__u64 scratch[NR_CLASSES];
	__u64 switch_scratch;
	__u64 timer_scratch;
	struct faults faults;
	struct sampler_state sampler;
	struct recorder_state recorder;

	struct vector vectors[NR_VECTORS];
	struct memo memos[NR_MEMOS];
	struct last_search last_searches[LEVEL_NONE + 1];
	struct caught caught[NR_CAUGHT];
	struct span samples[NR_SAMPLES];
	__u64 row_cache[ROW_CACHE_LEN];
	struct span history[] CACHE_ALIGNED; /* settings.history_length of them */
};

static inline __u32 cpu_state_size(const struct settings *settings)
{
	return sizeof(struct cpu_state) + settings->history_length * sizeof(struct span);
}

static inline __u64 *cache_entry(struct cpu_state *cpu, __u64 id)
{
	return &cpu->row_cache[id >> (64 - ROW_CACHE_BITS)];
}

/* --- Atoms that wait --- */

#define PENDING_SETS (1 << 16)
#define PENDING_WAYS 2
#define CLASS_SHIFT 56

struct pending {
	__u64 id;	 /* the item's address, with its class as the top byte; 0 when free */
	__u64 raised_ns; /* written last and cleared first */
	__u64 owner;	 /* these three mean what the class says */
	__u32 hash;
	__u16 check;
	__u16 spilled; /* in a set's first way: spill_stamp() of when an item last went elsewhere */
};

struct pending_set {
	struct pending ways[PENDING_WAYS];
};

/* Neighbours in memory get neighbouring sets, so a batch of items stays in few pages. */
static inline __u32 pending_home(__u64 id)
{
	return ((id >> 6) ^ (id >> 22) ^ (id >> CLASS_SHIFT)) % PENDING_SETS;
}

static inline __u64 pending_address(__u64 id)
{
	return id | 0xffULL << CLASS_SHIFT;
}

/* Never 0, and changes every two seconds. */
static inline __u16 spill_stamp(__u64 now_ns)
{
	return now_ns >> 30 | 1;
}

/* The raise time of an item that was waiting before tracing began, and so has no true delay. */
#define FOUND_WAITING_NS 1

/* What a class's inspect program found at an item's address. */
struct inspection {
	struct name name;
	struct task_id thread;
	__s32 cpu;
};

/* What the task iterator writes for each thread that has parked work. */
struct sleeper {
	struct inspection item;
	bool in_work; /* the thread itself says that it is in the middle of this item */
	__u64 stack[STACK_FRAMES];
};

/* One step in the search for what was waiting before tracing began. */
struct visit {
	__u64 address; /* a list's head, a node of it, or a task; 0 if there is nothing to visit */
	__u64 head;    /* of the list; 0 for a task */
	__u32 class;
	__u32 list; /* what kind of list it is, in the class's own terms */
};

struct visit_result {
	struct visit next;  /* in the same list */
	struct visit other; /* the head of a list that this node leads to */
	bool list_changed;  /* the node has left the list, so the rest of it cannot be reached */
};

/* --- Performance counters --- */

struct counter_value {
	__u64 raw;
	__u64 enabled_ns;
	__u64 running_ns;
};

struct counter_values {
	struct counter_value of[MAX_PERF_COUNTERS];
};
