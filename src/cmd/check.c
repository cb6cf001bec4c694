// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/cmd.h"
#include "collect/survey.h"
#include "session/sink.h"
#include "util/text.h"

int cmd_check(const struct config *config)
{
	static const char *const verdicts[] = {
		[VERDICT_YES] = "yes",
		[VERDICT_PARTLY] = "partly",
		[VERDICT_NO] = "no",
	};
	struct survey survey;
	struct sink sink;
	int err = sink_open(&sink, config->output);

	if (err)
		return err;
	survey_run(&survey);
	for (size_t i = 0; i < survey.nr_findings; i++) {
		const struct finding *finding = &survey.findings[i];
		int indent = printf("%-12s%-8s", finding->subject, verdicts[finding->verdict]);

		text_wrap(stdout, finding->detail, indent, sink.width);
	}
	survey_free(&survey);
	sink_close(&sink);
	return survey.can_trace ? 0 : -EOPNOTSUPP;
}
