/* SPDX-License-Identifier: GPL-2.0 */
/* Bars, sparklines and histograms. A value above zero is always visible, however small. */
#pragma once

#include "model/figure.h"
#include "tui/pen.h"

/* Scales a value from 0..full to 0..top. Only zero becomes 0. */
int chart_scale(double value, double full, int top);

/* A horizontal bar, with a faint track over the rest of the width. */
void chart_bar(struct pen *pen, enum ink ink, double value, double full, int width);

/* One line, a column for each value. Negative values are left blank. */
void chart_spark(struct pen *pen, enum ink ink, const float *values, int count, float full);

/* The same over several lines. */
void chart_columns(struct pen *pen, enum ink ink, const float *values, int count, float full,
		   int height);

/* A histogram of a figure that has samples. Its logarithmic axis needs two more lines. */
void chart_histogram(struct pen *pen, enum ink ink, const struct figure *figure, int height);

float chart_peak(const float *values, int count);
