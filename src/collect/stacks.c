// SPDX-License-Identifier: GPL-2.0
#include "collect/stacks.h"

#include <fnmatch.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

/* A program that the kernel does not list among its symbols is a bare address. */
#define TRACING_FRAMES "@(bpf_*|__bpf_*|__traceiter_*|trace_*|0x*)"

/* Where the CPU enters the kernel on an interrupt: on x86, and on arm64. */
#define INTERRUPT_ENTRIES \
	"@(asm_sysvec_*|asm_common_interrupt|el[01]?([ht]_64)_[fi][ir]q|el0_irq_naked)"

static bool is_frame(struct symbols *symbols, uint64_t address, const char *pattern)
{
	return !fnmatch(pattern, symbols_caller(symbols, address), FNM_EXTMATCH);
}

/* The first frame to show. */
static int first_frame(struct symbols *symbols, const __u64 *stack, enum stack_origin origin)
{
	int frame = 0;

	if (origin == STACK_OF_INTERRUPT) {
		while (frame < STACK_FRAMES && stack[frame] &&
		       !is_frame(symbols, stack[frame], INTERRUPT_ENTRIES))
			frame++;
		return frame < STACK_FRAMES && stack[frame] ? frame + 1 : STACK_FRAMES;
	}
	while (frame < STACK_FRAMES && stack[frame] &&
	       is_frame(symbols, stack[frame], TRACING_FRAMES))
		frame++;
	return frame;
}

char *stacks_text(struct symbols *symbols, const __u64 stack[STACK_FRAMES],
		  enum stack_origin origin)
{
	int first = first_frame(symbols, stack, origin);
	char *names = NULL;

	for (int i = first; i < STACK_FRAMES && stack[i]; i++) {
		/* An interrupt saves the address of the next instruction, not one to return to. */
		const char *name = i == first && origin == STACK_OF_INTERRUPT
					   ? symbols_function(symbols, stack[i])
					   : symbols_caller(symbols, stack[i]);

		text_append(&names, "%.*s\n", (int)strcspn(name, " "), name);
	}
	return names;
}
