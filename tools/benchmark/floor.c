// SPDX-License-Identifier: GPL-2.0
/*
 * The least that a tracer can cost: on each tracepoint, a program that reads the clock and keeps
 * nothing. It echoes its input once attached, and ends with it.
 *
 * Usage: floor [TRACEPOINT | empty:TRACEPOINT | stats]...
 * "empty:" leaves the clock out. "stats" makes the kernel time every BPF program meanwhile.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#define EMPTY_PREFIX "empty:"

static const struct bpf_insn program[] = {
	{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_ktime_get_ns },
	{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
	{ .code = BPF_JMP | BPF_EXIT },
};

/* raw_tp and tp_btf programs are called by the same kernel code. */
static int attach(const char *tracepoint, size_t first_instruction)
{
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "floor", "GPL",
			       program + first_instruction,
			       sizeof(program) / sizeof(*program) - first_instruction, NULL);

	return fd < 0 ? fd : bpf_raw_tracepoint_open(tracepoint, fd);
}

static int set_up(const char *argument)
{
	if (!strcmp(argument, "stats"))
		return bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (!strncmp(argument, EMPTY_PREFIX, strlen(EMPTY_PREFIX)))
		return attach(argument + strlen(EMPTY_PREFIX), 1);
	return attach(argument, 0);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (set_up(argv[i]) < 0)
			err(1, "%s", argv[i]);
	setlinebuf(stdout);
	for (int c; (c = getchar()) != EOF;)
		putchar(c);
	return 0;
}
