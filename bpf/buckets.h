/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The histograms' shape, for both sides. Buckets are 8 ns wide below 64 ns, and then eight to each
 * doubling, so the middle of one is within 6.25 % of all that it holds.
 */
#pragma once

#define HIST_UNIT_SHIFT 3
#define HIST_STEPS 8
#define HIST_BUCKETS 254
#define LAST_BUCKET_NS (13ULL << 33) /* it starts at 112 s, and has no end */

/* A time of up to PLAIN_BITS is its bucket, in units. A tier is this many doublings beyond that. */
#define PLAIN_BITS (HIST_UNIT_SHIFT + 4)
#define TIER_BITS 6
#define TIER_END_NS (1ULL << (PLAIN_BITS + TIER_BITS))
#define NR_TIERS 5

/* BPF cannot count leading zeros, and branches would go at random. This table is one cache line. */
static const unsigned char bits_in[1 << TIER_BITS] __attribute__((aligned(64))) = {
	[1] = 1, [2 ... 3] = 2, [4 ... 7] = 3, [8 ... 15] = 4, [16 ... 31] = 5, [32 ... 63] = 6,
};

static inline __attribute__((always_inline)) unsigned long bucket_in_tier(unsigned long long ns)
{
	unsigned long doublings = bits_in[ns >> PLAIN_BITS & ((1 << TIER_BITS) - 1)];

	return doublings * HIST_STEPS + (ns >> HIST_UNIT_SHIFT >> doublings);
}

static inline __attribute__((always_inline)) unsigned long bucket_of(unsigned long long ns)
{
	unsigned long skipped = 0;

	if (__builtin_expect(ns < TIER_END_NS, 1))
		return bucket_in_tier(ns);
	if (ns > LAST_BUCKET_NS)
		ns = LAST_BUCKET_NS;
#pragma GCC unroll 4
	for (int tier = 1; tier < NR_TIERS && ns >= TIER_END_NS; tier++) {
		ns >>= TIER_BITS;
		skipped += 1UL * TIER_BITS * HIST_STEPS;
	}
	return skipped + bucket_in_tier(ns);
}
