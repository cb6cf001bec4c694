// SPDX-License-Identifier: GPL-2.0
#include "model/loss.h"

#define LOSS_ROW(member, flags, noun, rest) \
	{ #member, flags, noun, rest, offsetof(struct losses, member) },

const struct loss loss_table[] = { LOSSES(LOSS_ROW){ 0 } };

uint64_t loss_amount(const struct losses *lost, const struct loss *loss)
{
	return *(const uint64_t *)((const char *)lost + loss->offset);
}

bool losses_any(const struct losses *lost)
{
	for (const struct loss *loss = loss_table; loss->key; loss++)
		if (loss_amount(lost, loss))
			return true;
	return false;
}

void losses_add(struct losses *sum, const struct losses *more)
{
	for (const struct loss *loss = loss_table; loss->key; loss++)
		*(uint64_t *)((char *)sum + loss->offset) += loss_amount(more, loss);
}
