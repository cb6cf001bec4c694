// SPDX-License-Identifier: GPL-2.0
/* lab_many_0000 to lab_many_4999. With no headers, they can be built quickly, unoptimised. */

struct work_struct;

/* clang-format off */
#define FIVE(X, Y, n, a, b, c, d, e) Y(X, n##a) Y(X, n##b) Y(X, n##c) Y(X, n##d) Y(X, n##e)
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define HUNDRED(X, n) TEN(X, n##0) TEN(X, n##1) TEN(X, n##2) TEN(X, n##3) TEN(X, n##4) \
	TEN(X, n##5) TEN(X, n##6) TEN(X, n##7) TEN(X, n##8) TEN(X, n##9)
#define THOUSAND(X, n) FIVE(X, HUNDRED, n, 0, 1, 2, 3, 4) FIVE(X, HUNDRED, n, 5, 6, 7, 8, 9)
#define ALL(X) THOUSAND(X, 0) THOUSAND(X, 1) THOUSAND(X, 2) THOUSAND(X, 3) THOUSAND(X, 4)

#define DEFINE(n) static void lab_many_##n(struct work_struct *work) {}
#define ADDRESS(n) lab_many_##n,

ALL(DEFINE)

void (*const many_functions[])(struct work_struct *work) = { ALL(ADDRESS) };
/* clang-format on */
