// SPDX-License-Identifier: GPL-2.0
#include "cli/config.h"

void config_free(struct config *config)
{
	scope_free(&config->scope);
	texts_free(&config->sort);
	texts_free(&config->fields);
	texts_free(&config->fail_ifs);
	texts_free(&config->whens);
}
