// SPDX-License-Identifier: GPL-2.0
#include "collect/tracer.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#include "util/base.h"

#define READ_BYTES 4096

void *tracer_iterate(const struct bpf_link *link, size_t *size)
{
	int fd = bpf_iter_create(bpf_link__fd(link)), err;
	char *output = NULL;
	ssize_t got;

	*size = 0;
	if (fd < 0)
		return NULL;
	/* The kernel says EAGAIN when it has visited very many objects without any output. */
	do {
		output = xreallocarray(output, *size + READ_BYTES, 1);
		got = read(fd, output + *size, READ_BYTES);
		*size += MAX(got, 0);
	} while (got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR)));
	output[*size] = '\0';
	err = errno;
	close(fd);
	if (!got)
		return output;
	free(output);
	errno = err;
	return NULL;
}

int tracer_run(const struct bpf_program *program, const uint64_t *arguments, size_t size)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = size);

	return bpf_prog_test_run_opts(bpf_program__fd(program), &run) ?: (int)run.retval;
}

uint64_t tracer_now_ns(const struct tracer *tracer)
{
	return clock_ns(CLOCK_MONOTONIC) - tracer->clock_offset_ns;
}
