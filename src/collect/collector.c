// SPDX-License-Identifier: GPL-2.0
#include "collect/collector.h"

#include <errno.h>

#include "util/log.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int collector_open(struct collector **collector, const struct collect_config *config)
{
	return log_fail(-ENOSYS, "the tracer is not written yet");
}

void collector_close(struct collector *collector)
{
}

int collector_fd(const struct collector *collector)
{
	return -1;
}

void collector_service(struct collector *collector)
{
}

void collector_read(struct collector *collector, struct interval *interval)
{
}

unsigned int collector_max_rows(const struct collector *collector)
{
	return 0;
}
