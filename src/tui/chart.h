/* SPDX-License-Identifier: GPL-2.0 */
/* Figures as pictures. In all of them, whatever is not zero leaves a mark. */
#pragma once

#include "model/figure.h"
#include "tui/pen.h"

/* How many of steps stand for value, if all of them stand for full. */
int chart_steps(double value, double full, int steps);

/* A bar on its track. */
void chart_bar(struct pen *pen, enum ink ink, double value, double full, int width);

/* One line, a column for each value. Negative values are left blank. */
void chart_spark(struct pen *pen, enum ink ink, const float *values, int count, float full);

/* The same over several lines. */
void chart_columns(struct pen *pen, enum ink ink, const float *values, int count, float full,
		   int height);

/* A known figure's distribution over a logarithmic axis, which takes two more lines. */
void chart_histogram(struct pen *pen, enum ink ink, const struct figure *figure, int height);

float chart_peak(const float *values, int count);
