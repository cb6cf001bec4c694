// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/cmd.h"
#include "collect/support.h"
#include "session/sink.h"
#include "util/text.h"

int cmd_check(const struct config *config)
{
	static const char *const verdicts[] = {
		[VERDICT_YES] = "yes",
		[VERDICT_PARTLY] = "partly",
		[VERDICT_NO] = "no",
	};
	struct support support;
	struct sink sink;
	int err = sink_open(&sink, config->output);

	if (err)
		return err;
	support_check(&support);
	for (size_t i = 0; i < support.nr_features; i++) {
		const struct feature *feature = &support.features[i];
		int indent = printf("%-12s%-8s", feature->subject, verdicts[feature->verdict]);

		text_wrap(stdout, feature->detail, indent, sink.width);
	}
	support_free(&support);
	sink_close(&sink);
	return support.can_trace ? 0 : -EOPNOTSUPP;
}
