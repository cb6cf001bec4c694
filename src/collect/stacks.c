// SPDX-License-Identifier: GPL-2.0
#include "collect/stacks.h"

#include <bpf/btf.h>
#include <fnmatch.h>
#include <string.h>

#include "collect/tracer.h"
#include "model/profile.h"
#include "util/base.h"
#include "util/buffer.h"

/* The roles that a function can have in a stack. A CLASS_BIT() says that it calls such atoms. */
enum {
	IS_TRACING = 1 << NR_CLASSES,  /* it may lie between a tracepoint and a hook's helper */
	CALLS_HOOKS = IS_TRACING << 1, /* all that is inside it is some tracer's */
	IS_OUR_HOOK = IS_TRACING << 2, /* one of our programs, or a function of one */
	IS_PROGRAM = IS_TRACING << 3,  /* any BPF program */
	ENTERS_IRQ = IS_TRACING << 4,  /* the next frame was interrupted, on x86 or on arm64 */
	IS_BOILERPLATE = IS_TRACING << 5,
	ROLES_KNOWN = IS_TRACING << 6,
};

/* Each pattern has the names that the function has had, and its callers in case it is inlined. */
static const struct {
	unsigned int role;
	const char *pattern;
} roles[] = {
	/* A program that the kernel does not list among its symbols is a bare address. */
	{ IS_TRACING, "@(bpf_*|__bpf_*|__traceiter_*|trace_*|0x*)" },
	{ CALLS_HOOKS, "@(bpf_trace_run*|__bpf_trace_*|__traceiter_*)" },
	{ IS_PROGRAM, "bpf_prog_+([0-9a-f])_*" },
	{ ENTERS_IRQ,
	  "@(asm_sysvec_*|asm_common_interrupt|el[01]?([ht]_64)_[fi][ir]q|el0_irq_naked)" },
	{ IS_BOILERPLATE,
	  "@(ret_from_fork*|kthread|worker_thread|process_one_work|process_scheduled_works|"
	  "smpboot_thread_fn|entry_SYSCALL_64*|do_syscall_64|x64_sys_call|el0?(t_64)_sync*|"
	  "?(do_)el0_svc*|invoke_syscall|secondary_startup_64*|common_startup_64|start_secondary|"
	  "x86_64_start_*|start_kernel|?(arch_call_)rest_init|cpu_startup_entry|"
	  "__@(primary|secondary)_switched|secondary_start_kernel)" },
	{ CLASS_BIT(CLASS_IRQ), "@(?(__)handle_irq_event*|handle_percpu_devid_*|?(asm_)sysvec_*)" },
	{ CLASS_BIT(CLASS_SOFTIRQ),
	  "@(handle_softirqs|__do_softirq|__softirqentry_text_start|_stext)" },
	{ CLASS_BIT(CLASS_WORKQUEUE), "@(process_one_work|process_scheduled_works|bh_worker)" },
	{ CLASS_BIT(CLASS_IRQ_THREAD), "@(irq_thread|irq_?(forced_)thread_fn)" },
	{ CLASS_BIT(CLASS_KTHREAD), "kthread_worker_fn" },
	{ CLASS_BIT(CLASS_TIMER), "@(call_timer_fn|expire_timers|__run_timer*)" },
	{ CLASS_BIT(CLASS_HRTIMER), "@(__run_hrtimer|__hrtimer_run_queues)" },
	{ CLASS_BIT(CLASS_TASKLET), "tasklet_?(hi_)action*" },
	{ CLASS_BIT(CLASS_NAPI), "@(?(__)napi_poll|net_rx_action)" },
	{ CLASS_BIT(CLASS_IPI), "@(?(__)flush_smp_call_function_queue|generic_exec_single)" },
};

struct named_frame {
	char name[SYMBOL_LEN];
	unsigned int roles;
};

/* The frames from first up to end are to be shown. */
struct named_stack {
	struct named_frame frames[PROFILE_FRAMES];
	int first, end;
	bool is_cut;
	bool in_tracer;
};

static unsigned int roles_of(const struct symbols *symbols, const char *name)
{
	unsigned int found = ROLES_KNOWN;

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		found |= fnmatch(roles[i].pattern, name, FNM_EXTMATCH) ? 0 : roles[i].role;
	/* The kernel names a program's functions bpf_prog_TAG_NAME. */
	if ((found & IS_PROGRAM) &&
	    btf__find_by_name_kind(bpf_object__btf(symbols->tracer->bpf->obj),
				   strchr(name + strlen("bpf_prog_"), '_') + 1, BTF_KIND_FUNC) > 0)
		found |= IS_OUR_HOOK;
	return found;
}

/* Compilers add suffixes such as .isra.0 and .cold, which differ between builds. */
static void set_name(struct named_frame *frame, const char *symbol)
{
	size_t length = MIN(strcspn(symbol, ". "), sizeof(frame->name) - 1);

	*(char *)mempcpy(frame->name, symbol, length) = '\0';
}

static void name_frame(struct symbols *symbols, struct named_frame *frame, uint64_t return_address,
		       uint64_t modules_freed)
{
	const char *unloaded = symbols_unloaded(symbols, return_address, modules_freed);
	struct symbol *symbol = unloaded ? NULL : symbols_find(symbols, return_address);

	/* Its module may have gone while the kernel was being asked. */
	unloaded = unloaded ?: symbols_unloaded(symbols, return_address, modules_freed);
	set_name(frame, unloaded ?: symbol->text);
	if (!unloaded && !symbol->roles)
		symbol->roles = roles_of(symbols, frame->name);
	frame->roles = unloaded ? 0 : symbol->roles;
}

static void name_frames(struct symbols *symbols, struct named_stack *stack,
			const struct raw_stack *raw)
{
	bool was_interrupted = raw->origin == STACK_OF_SAMPLE;

	for (stack->end = 0; stack->end < raw->room && raw->frames[stack->end]; stack->end++) {
		struct named_frame *frame = &stack->frames[stack->end];

		/* An interrupt saves the address of the next instruction, not one to return to. */
		name_frame(symbols, frame, raw->frames[stack->end] + was_interrupted,
			   raw->modules_freed);
		was_interrupted = frame->roles & ENTERS_IRQ;
	}
	stack->first = 0;
	stack->is_cut = stack->end == raw->room;
	stack->in_tracer = false;
}

/* The innermost frame that has one of these roles, or the end. */
static int find_role(const struct named_stack *stack, unsigned int wanted)
{
	int at = stack->first;

	while (at < stack->end && !(stack->frames[at].roles & wanted))
		at++;
	return at;
}

static void drop_origin(struct named_stack *stack, enum stack_origin origin)
{
	int interrupt = find_role(stack, ENTERS_IRQ);

	/* A sleeper has an interrupt on its stack if it was preempted on the way out of one. */
	if (origin == STACK_OF_INTERRUPT || (origin == STACK_OF_SLEEPER && interrupt < stack->end))
		stack->first = MIN(interrupt + 1, stack->end);
	while (origin == STACK_OF_HOOK && stack->first < stack->end &&
	       (stack->frames[stack->first].roles & IS_TRACING))
		stack->first++;
}

/* A hook and all that it called become one frame. Another tracer's program is left as it is. */
static void fold_hook(struct named_stack *stack)
{
	int outermost = -1;
	unsigned int program = 0;

	for (int at = stack->first; at < stack->end; at++) {
		unsigned int found = stack->frames[at].roles;

		if (found & (CALLS_HOOKS | IS_OUR_HOOK))
			outermost = at;
		if (found & IS_PROGRAM)
			program = found;
	}
	if (outermost >= 0 && (!program || (program & IS_OUR_HOOK))) {
		stack->first = outermost + 1;
		stack->in_tracer = true;
	}
}

/* A sample in the caller itself, just inside its tracepoints, keeps that one frame. */
static void cut_at_caller(struct named_stack *stack, unsigned int classes)
{
	int caller = find_role(stack, classes);

	if (caller < stack->end) {
		stack->end = MAX(caller, stack->first + 1);
		stack->is_cut = false;
	}
}

static void drop_boilerplate(struct named_stack *stack)
{
	while (stack->end > stack->first + 1 &&
	       (stack->frames[stack->end - 1].roles & IS_BOILERPLATE)) {
		stack->end--;
		stack->is_cut = false;
	}
}

static char *trim(struct symbols *symbols, const struct raw_stack *raw, unsigned int classes)
{
	struct buffer text = { 0 };
	struct named_stack stack;

	name_frames(symbols, &stack, raw);
	drop_origin(&stack, raw->origin);
	cut_at_caller(&stack, classes);
	drop_boilerplate(&stack);
	if (raw->origin == STACK_OF_SAMPLE || raw->origin == STACK_OF_INTERRUPT)
		fold_hook(&stack);
	if (stack.in_tracer)
		buffer_put(&text, IN_TRACER "\n");
	for (int at = stack.first; at < stack.end; at++) {
		buffer_put(&text, stack.frames[at].name);
		buffer_put(&text, "\n");
	}
	if (!text.length)
		return NULL;
	buffer_put(&text, stack.is_cut ? STACK_CUT "\n" : "");
	buffer_add(&text, "", 1);
	return text.data;
}

char *stacks_text(struct symbols *symbols, const struct raw_stack *stack)
{
	return trim(symbols, stack, 0);
}

char *stacks_inside(struct symbols *symbols, const struct raw_stack *stack, enum work_class class)
{
	return trim(symbols, stack, CLASS_BIT(class));
}

enum stack_origin stacks_origin(enum stack_kind kind)
{
	if (stack_is_of_sleep(kind))
		return STACK_OF_SLEEPER;
	if (kind == STACK_SAMPLED_AT_TICK)
		return STACK_OF_INTERRUPT;
	return kind == STACK_SAMPLED ? STACK_OF_SAMPLE : STACK_OF_HOOK;
}

char *stacks_of_kind(struct symbols *symbols, const struct raw_stack *raw, enum stack_kind kind,
		     enum work_class class)
{
	char *stack = stacks_inside(symbols, raw, class), *marked;

	if (!stack && (kind == STACK_SAMPLED || kind == STACK_SAMPLED_AT_TICK) &&
	    class_has(class, IS_TASK) && !class_has(class, IS_KERNEL_WORK))
		return xstrdup(IN_USER_SPACE "\n");
	if (kind != STACK_PREEMPTED)
		return stack;
	marked = xasprintf(PREEMPTED "\n%s", stack ?: "");
	free(stack);
	return marked;
}
