/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's text format. */
#pragma once

#include "format/prometheus/metrics.h"
#include "util/buffer.h"

void metrics_write(const struct metrics *metrics, struct buffer *out);
