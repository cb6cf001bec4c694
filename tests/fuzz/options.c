// SPDX-License-Identifier: GPL-2.0
/* Command lines, with spaces between the words. They are only parsed, never run. */
#include <errno.h>

#include "cli/parse.h"
#include "fuzz.h"
#include "view/layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = input_text(data, size), *argv[MAX_ARGUMENTS] = { "kworkbpf" };
	struct config config;
	struct layout layout;
	int err = config_parse(&config, add_arguments(argv, 1, text), argv, size % 2);

	if (!err) {
		struct layout_request request = {
			.style = config.subcommand == CMD_LATENCY ? STYLE_LATENCY : STYLE_REPORT,
			.every_column = config.format->flags & FORMAT_IS_DATA,
			.fields = &config.fields,
			.sort = &config.sort,
		};

		err = layout_init(&layout, &request, &config.scope);
	}
	assert(!err || err == -EINVAL);
	config_free(&config);
	free(text);
	return 0;
}
