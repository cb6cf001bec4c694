// SPDX-License-Identifier: GPL-2.0
/* Times and CPU lists: whatever is accepted is spelled out and must be read the same again. */
#include <inttypes.h>

#include "cli/values.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cpu_set set = { 0 }, same_set = { 0 };
	char *text = input_text(data, size), *again;
	uint64_t ns, same_ns;

	if (!parse_time(text, NS_PER_S, &ns)) {
		again = xasprintf("%" PRIu64 "ns", ns);
		assert(!parse_time(again, 0, &same_ns) && same_ns == ns);
		free(again);
	}
	if (!cpus_parse(&set, text)) {
		again = cpus_format(&set);
		assert(!cpus_parse(&same_set, again) && !memcmp(&set, &same_set, sizeof(set)));
		free(again);
	}
	free(text);
	return 0;
}
