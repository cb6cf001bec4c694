/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The holder of a delay: the task or work that had the CPU, or the queue, for more than half of it.
 *
 * It is looked for only when a delay is long or a new maximum. Three rings of spans may
 * have the answer: the CPU's history (spans.h), which is exact but short; its samples (ticks.h),
 * which reach back seconds; and the queue's last items, which hold it even while they sleep.
 *
 * The hooks pass a holder around as an id. Its name and stack wait in a map for the collector.
 */
#pragma once

#include "bpf/rows.h"
#include "bpf/spans.h"

/* A search reads this many spans of the history, even if it has more. */
#define HISTORY_SEARCHED 128

/* Samples are too coarse for a shorter wait. */
#define MIN_SAMPLED_WAIT_NS (8 * NS_PER_MS)

/* A thread that is queued on a CPU later than this after its raise was first held elsewhere. */
#define MAX_WAKE_UP_NS (100 * NS_PER_US)

/* An item that takes less is not worth a span in its queue's ring, unless it slept. */
#define MIN_QUEUE_HOLD_NS NS_PER_MS

#define NR_QUEUES 64
#define QUEUE_SPANS 16

/* The last items of one queue. An item's CPU writes here without a lock: a race loses a span. */
struct queue_history {
	__u64 queue;
	__u64 nr_spans;
	struct span spans[QUEUE_SPANS];
};

enum span_ring {
	RING_OF_HISTORY,
	RING_OF_SAMPLES,
	RING_OF_QUEUE,
};

/* One search, in progress. It goes backwards in time. */
struct search {
	__u64 from_ns; /* the window */
	__u64 to_ns;
	__u64 cursor_ns; /* the window has been covered from here on */
	bool may_use_samples;
	__u32 ring;
	__u64 position;
	__u64 last_position;
	__u64 queue;
	struct span work; /* the spans that own the time just before the cursor, if they reach it */
	struct span task;

	/* The Boyer-Moore majority vote. A first pass finds the only candidate; a second counts. */
	bool counting;
	__u64 candidate;
	struct span candidate_span;
	struct span cpu_candidate_span; /* kept while the queue is searched */
	__u64 lead_ns;			/* in the second pass, all of the candidate's time */
	__u64 covered_ns;		/* by anyone */

	struct holder draft;
};

MAP(LRU_HASH, holders, __u64, struct holder, 1, 0);
MAP(PERCPU_ARRAY, searches, __u32, struct search, NR_FRAMES, 0); /* by the atom's slot */
MAP(ARRAY, queue_histories, __u32, struct queue_history, NR_QUEUES, 0);

/* What is known of the whole work that a span was for; or NULL if its row has been recycled. */
INLINE struct row_info *work_of_span(const struct span *span)
{
	struct row_info *info = element(&row_infos, span->who);

	if (info && info->is_part)
		info = element(&row_infos, info->parent);
	return info && info->id && info->since_ns <= span->end_ns && !info->name.is_other ? info
											  : NULL;
}

/* The same for one work on any CPU and under any split, or for one process. 0 if unknown. */
INLINE __u64 identity_of(const struct span *span)
{
	struct row_info *info;

	if (span->who & SPAN_OF_TASK)
		return span->who;
	info = work_of_span(span);
	return info ? info->key : 0;
}

/* Counts the part of a span that lies between these times, and in the window. */
INLINE void vote(struct search *search, const struct span *span, __u64 from_ns, __u64 to_ns)
{
	__u64 ns = elapsed(later(later(from_ns, search->from_ns), span->end_ns - span->length_ns),
			   earlier(to_ns, search->to_ns));
	__u64 identity = ns ? identity_of(span) : 0;

	if (!identity)
		return;
	search->covered_ns += ns;
	if (identity == search->candidate) {
		search->lead_ns += ns;
	} else if (!search->counting && search->lead_ns >= ns) {
		search->lead_ns -= ns;
	} else if (!search->counting) {
		search->lead_ns = ns - search->lead_ns;
		search->candidate = identity;
		search->candidate_span = *span;
	}
}

INLINE struct queue_history *queue_history_of(__u64 queue)
{
	return element(&queue_histories, mix(0, queue) % NR_QUEUES);
}

INLINE struct span *sample_at(struct cpu_state *cpu, __u64 position)
{
	return &cpu->samples[bounded(position, NR_SAMPLES)];
}

INLINE void begin_ring(struct search *search, enum span_ring ring, __u64 nr_spans, __u64 length)
{
	search->ring = ring;
	search->position = nr_spans;
	search->last_position = nr_spans - length;
}

/* The next older span, or NULL. The samples go on from where the history ends. */
INLINE struct span *older_span(struct cpu_state *cpu, struct search *search)
{
	struct queue_history *queue;

	if (search->position == search->last_position) {
		if (search->ring != RING_OF_HISTORY || !search->may_use_samples)
			return NULL;
		begin_ring(search, RING_OF_SAMPLES, cpu->nr_samples, NR_SAMPLES);
	}
	search->position--;
	if (search->ring == RING_OF_HISTORY)
		return history_at(cpu, search->position);
	if (search->ring == RING_OF_SAMPLES)
		return sample_at(cpu, search->position);
	queue = queue_history_of(search->queue);
	return queue ? &queue->spans[bounded(search->position, QUEUE_SPANS)] : NULL;
}

/* Reads one more span. Returns whether to go on. */
SLOW_PATH int search_step(__u32 slot)
{
	struct search *search = element(&searches, slot);
	struct cpu_state *cpu = this_cpu();
	struct span *span;

	if (!finds_holders() || !search || !cpu || search->cursor_ns <= search->from_ns)
		return false;
	span = older_span(cpu, search);
	if (!span)
		return false;
	/* The spans of the other rings do not overlap, so each stands for itself. */
	if (search->ring != RING_OF_HISTORY) {
		vote(search, span, 0, earlier(search->cursor_ns, span->end_ns));
		search->cursor_ns = earlier(search->cursor_ns, span->end_ns - span->length_ns);
		return true;
	}

	/*
	 * Only now is it known where the newer span began to count. What it leaves is the task's.
	 */
	vote(search, &search->work, span->end_ns, search->cursor_ns);
	vote(search, &search->task, span->end_ns,
	     earlier(search->cursor_ns, search->work.end_ns - search->work.length_ns));
	search->work = *span;
	if (span->who & SPAN_OF_TASK) {
		search->task = *span;
		search->work.length_ns = 0;
	}
	search->cursor_ns = earlier(search->cursor_ns, span->end_ns);
	return true;
}

/*
 * The verifier follows each turn of a loop, so two short ones cost it far less than one long one.
 */
#define STEPS_AT_ONCE 20

SLOW_PATH int search_steps(__u32 slot)
{
#pragma nounroll
	for (int i = 0; i < STEPS_AT_ONCE; i++)
		if (!search_step(slot))
			return false;
	return true;
}

/* One pass over the window, in the queue's ring if there is a queue, or else in the CPU's. */
SLOW_PATH int search_pass(__u32 slot, __u32 counting)
{
	struct search *search = element(&searches, slot);
	struct cpu_state *cpu = this_cpu();

	if (!finds_holders() || !search || !cpu)
		return 0;
	search->counting = counting;
	search->cursor_ns = search->to_ns;
	search->lead_ns = search->covered_ns = 0;
	search->work = search->task = (struct span){ .end_ns = search->to_ns };
	begin_ring(search, RING_OF_HISTORY, cpu->context.nr_spans, HISTORY_SEARCHED);
	if (search->queue) {
		struct queue_history *queue = queue_history_of(search->queue);

		if (!queue || queue->queue != search->queue)
			return 0;
		begin_ring(search, RING_OF_QUEUE, queue->nr_spans, QUEUE_SPANS);
	}
#pragma nounroll
	for (int i = 0; i <= (HISTORY_SEARCHED + NR_SAMPLES) / STEPS_AT_ONCE; i++)
		if (!search_steps(slot))
			break;
	return 0;
}

/* Whether anyone has more of the search's window than this. If so, it is the candidate. */
INLINE bool find_majority(struct search *search, __u32 slot, __u64 queue, __u64 half_ns)
{
	search->queue = queue;
	search->candidate = 0;
	search_pass(slot, false);
	if (search->lead_ns <= half_ns && search->covered_ns > half_ns)
		search_pass(slot, true);
	return search->lead_ns > half_ns;
}

/* Stores the search's draft, whose stack is filled in, for its candidate. Gives the holder's id. */
SLOW_PATH __u64 store_holder(__u32 slot)
{
	struct search *search = element(&searches, slot);
	struct cpu_state *cpu = this_cpu();
	struct holder *holder;
	struct span *span;
	__u64 id;

	if (!finds_holders() || !search || !cpu)
		return 0;
	holder = &search->draft;
	span = &search->candidate_span;
	holder->is_work = !(span->who & SPAN_OF_TASK);
	id = mix(identity_of(span),
		 holder->stack[0] ? hash_stack(holder->stack) + modules_freed : 0);
	if (!holder->is_work)
		id = mix(mix(id, span->comm_words[0]), span->comm_words[1]);
	if (bpf_map_lookup_elem(&holders, &id))
		return id;

	if (holder->is_work) {
		struct row_info *info = work_of_span(span);

		if (!info)
			return 0;
		holder->work = info->name;
	} else {
		holder->task.pid = span->who & ~SPAN_OF_TASK;
		holder->task.words[0] = span->comm_words[0];
		holder->task.words[1] = span->comm_words[1];
	}
	holder->modules_freed = modules_freed;
	if (!begin_locking(cpu))
		return 0;
	bpf_map_update_elem(&holders, &id, holder, BPF_NOEXIST);
	end_locking(cpu);
	return id;
}

/* Gives the draft the stack in which a tick caught the candidate, if one did during the wait. */
SLOW_PATH int draft_caught_stack(__u32 slot, __u32 index)
{
	struct search *search = element(&searches, slot);
	struct cpu_state *cpu = this_cpu();
	struct caught *caught;

	if (!finds_holders() || !search || !cpu)
		return false;
	caught = &cpu->caught[bounded(index, NR_CAUGHT)];
	/* The search may have been for one instant of the wait, which no tick would have hit. */
	if (caught->when.end_ns < frame_at(cpu, slot)->raised_ns ||
	    caught->when.end_ns - caught->when.length_ns > frame_at(cpu, slot)->start_ns ||
	    identity_of(&caught->when) != search->candidate)
		return false;
	bpf_probe_read_kernel(search->draft.stack, sizeof(caught->stack), caught->stack);
	return true;
}

/* The frame's queue: its workqueue or handler, by the address of the name, or else its thread. */
INLINE __u64 queue_of(const struct cpu_state *cpu, const struct frame *frame)
{
	return frame->text ?: cpu->context.thread.pid;
}

/*
 * Who had the CPU or the queue for most of this window, which lies within the wait of the atom in
 * this slot. A window of 1 ns asks who had it at that instant. Gives a holder's id, or 0.
 */
SLOW_PATH __u64 holder_between(__u32 slot, __u64 from_ns, __u64 to_ns)
{
	struct search *search = element(&searches, slot);
	__u64 half_ns = (to_ns - from_ns) / 2;
	struct cpu_state *cpu = this_cpu();
	const struct last_switch *came;
	struct frame *frame;
	bool found;

	if (!finds_holders() || !search || !cpu || from_ns >= to_ns)
		return 0;
	frame = frame_at(cpu, slot);
	came = &cpu->last_switch;
	/* At a switch, the history is up to date. */
	if (slot != SLICE) {
		__u64 now_ns = bpf_ktime_get_ns();

		update_history(frame->start_ns ? slot + 1 : slot, now_ns, now_ns);
	}
	search->from_ns = from_ns;
	search->to_ns = to_ns;
	/* Before a thread was queued on this CPU, whoever ran here was a bystander. */
	if ((frame->level == LEVEL_THREAD || slot == SLICE) && came->can_move &&
	    came->queued_ns > frame->raised_ns + MAX_WAKE_UP_NS)
		search->from_ns = later(from_ns, came->queued_ns);
	search->may_use_samples = to_ns - from_ns >= MIN_SAMPLED_WAIT_NS || to_ns - from_ns == 1;
	found = find_majority(search, slot, 0, half_ns);

	/* So were tasks, if the thread was not waiting for the CPU but its queue was busy. */
	if (frame->level == LEVEL_THREAD &&
	    (!found || (search->candidate_span.who & SPAN_OF_TASK)) &&
	    elapsed(later(came->queued_ns, from_ns), earlier(came->ns, to_ns)) <= half_ns) {
		search->cpu_candidate_span = search->candidate_span;
		search->from_ns = from_ns;
		if (find_majority(search, slot, queue_of(cpu, frame), half_ns)) {
			if (search->candidate_span.sleep_holder)
				return search->candidate_span.sleep_holder;
		} else if (found && search->covered_ns <= half_ns) {
			search->candidate_span = search->cpu_candidate_span;
			search->candidate = search->candidate_span.who;
		} else {
			return 0;
		}
	} else if (!found) {
		return 0;
	}
	search->draft.stack[0] = 0;
	search->draft.is_asleep = false;
#pragma nounroll
	for (__u32 i = 1; i <= NR_CAUGHT; i++)
		if (draft_caught_stack(slot, cpu->nr_caught - i))
			break;
	return store_holder(slot);
}

/* Gives an open frame the holder of its delay. */
SLOW_PATH int learn_holder(__u32 slot)
{
	struct cpu_state *cpu = this_cpu();
	struct last_search *last;
	__u64 from_ns, to_ns;
	struct frame *frame;

	if (!cpu || !finds_holders())
		return 0;
	frame = frame_at(cpu, slot);
	from_ns = frame->raised_ns;
	to_ns = frame->start_ns;
	last = &cpu->last_searches[bounded(frame->level, LEVEL_NONE + 1)];
	/*
	 * In a backlog, each item has waited a little longer than the last, behind the same holder.
	 */
	if (last->key != frame->key || from_ns < last->from_ns ||
	    from_ns - last->from_ns + (to_ns - last->to_ns) > elapsed(from_ns, to_ns) / 64) {
		last->key = frame->key;
		last->from_ns = from_ns;
		last->to_ns = to_ns;
		last->holder = holder_between(slot, from_ns, to_ns);
	}
	frame->holder = last->holder;
	frame->holder_check = from_ns;
	return 0;
}

/*
 * The holder must be found at the entry, while the history still has the wait. So it is found for a
 * delay that is its row's longest so far, and for one so long that it may be the longest of the
 * next interval, or be on a line of timehist.
 */
INLINE void learn_holder_if_needed(struct frame *frame, __u32 slot, __u64 raised_ns, __u64 now_ns)
{
	__s64 delay_ns = (__s64)(now_ns - raised_ns);
	struct sums *sums;

	if (likely(delay_ns < settings.short_delay_ns) || !raised_ns || !finds_holders())
		return;
	sums = sums_of(frame);
	if_unlikely(sums &&
		    (delay_ns > (__s64)sums->delay.max_ns || delay_ns >= settings.long_delay_ns))
		learn_holder(slot);
}

INLINE __u64 holder_of(const struct frame *frame)
{
	return frame->raised_ns && frame->holder_check == (__u32)frame->raised_ns ? frame->holder
										  : 0;
}

/* Notes an item that has ended in its queue's ring, unless it was itself kept from the CPU. */
INLINE void add_queue_span(struct cpu_state *cpu, const struct frame *frame, __u64 start_ns,
			   __u64 end_ns, __u64 cpu_ns)
{
	__u64 queue = queue_of(cpu, frame), run_ns = end_ns - start_ns;
	bool slept = frame->flags & FRAME_SLEPT;
	struct queue_history *history;
	struct span *span;

	if (!slept && (run_ns < MIN_QUEUE_HOLD_NS || cpu_ns < run_ns / 2))
		return;
	history = queue_history_of(queue);
	if (!history)
		return;
	if (history->queue != queue) {
		/* An empty span ends any search before it meets those of the last queue. */
		history->spans[bounded(history->nr_spans++, QUEUE_SPANS)] = (struct span){};
		history->queue = queue;
	}
	span = &history->spans[bounded(history->nr_spans - 1, QUEUE_SPANS)];
	/* Items of one work that follow each other closely share a span. */
	if (span->who == frame->row && start_ns - span->end_ns < run_ns / 16 &&
	    end_ns - span->end_ns + span->length_ns < MAX_SPAN_NS)
		start_ns = span->end_ns - span->length_ns;
	else
		span = &history->spans[bounded(history->nr_spans++, QUEUE_SPANS)];
	span->length_ns = span_length(start_ns, end_ns);
	span->end_ns = end_ns;
	span->who = frame->row;
	span->sleep_holder = slept ? frame->sleep_holder : 0;
}

/*
 * A thread's item is about to go on after a long sleep. Items behind it may have been waiting all
 * that time, so it becomes a holder with the stack that it slept on.
 */
INLINE void catch_sleeper(struct cpu_state *cpu, struct task_struct *next, __u64 now_ns)
{
	struct search *search = element(&searches, SLICE);

	if (!search ||
	    bpf_get_task_stack(next, search->draft.stack, sizeof(search->draft.stack), 0) <= 0)
		return;
	search->draft.is_asleep = true;
	search->candidate_span = (struct span){ .end_ns = now_ns, .who = cpu->frames[0].row };
	cpu->frames[0].sleep_holder = store_holder(SLICE);
}
