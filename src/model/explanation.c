// SPDX-License-Identifier: GPL-2.0
#include "model/explanation.h"

void explanation_free(struct explanation *explanation)
{
	profile_free(explanation->profile);
	profile_free(explanation->interruptions);
	excerpt_free(explanation->excerpt);
	*explanation = (struct explanation){ 0 };
}
