// SPDX-License-Identifier: GPL-2.0
#include "format/json/findings.h"

#include <math.h>
#include <stdlib.h>

#include "format/json/work.h"
#include "why/why.h"

/* A finding in the types that the codecs know. */
struct finding_record {
	const char *kind;
	struct work_ref work;
	const char *text;
	struct finding finding;
	double percent;
	struct source holder;
	struct source source;
};

WRITER(real)
{
	char *digits = xasprintf("%.6g", *(const double *)value);

	token_put(coding->out, digits);
	free(digits);
}

static const struct codec real_codec = { .write = real_write };

static bool real_is_null(const void *real)
{
	return !isnormal(*(const double *)real);
}

static bool time_is_null(const void *ns)
{
	return !*(const uint64_t *)ns;
}

static const struct field finding_fields[] = {
	{ "kind", &text_codec, AT(finding_record, kind) },
	{ "work", &object_codec, AT(finding_record, work), .members = ref_fields,
	  .is_null = ref_is_null },
	{ "text", &text_codec, AT(finding_record, text) },
	{ "command", &text_codec, AT(finding_record, finding.command) },
	{ "cpu", &cpu_codec, AT(finding_record, finding.cpu) },
	{ "percent", &real_codec, AT(finding_record, percent), .is_null = real_is_null },
	{ "rate", &real_codec, AT(finding_record, finding.rate), .is_null = real_is_null },
	{ "time_ns", &number_codec, AT(finding_record, finding.ns), .is_null = time_is_null },
	{ "stack", &stack_codec, AT(finding_record, finding.stack) },
	{ "holder", &source_codec, AT(finding_record, holder) },
	{ "source", &source_codec, AT(finding_record, source) },
	{ 0 },
};

static void write_finding(struct coding *coding, const struct finding *finding)
{
	char *text = finding_text(finding);
	struct finding_record record = { .kind = finding_kind_name(finding->kind),
					 .text = text,
					 .finding = *finding,
					 .percent = 100 * finding->fraction };

	if (finding->work)
		record.work = (struct work_ref){ finding->work->class, finding->work->name };
	if (finding->holder)
		record.holder = finding->holder->blame.source;
	if (finding->origin)
		record.source = finding->origin->blame.source;
	fields_write(coding, finding_fields, &record);
	free(text);
}

WRITER(findings)
{
	struct findings findings = why_find(coding->view);

	token_put(coding->out, "[");
	for_each_finding(finding, &findings)
		write_finding(coding, finding);
	buffer_put(coding->out, "]");
	findings_free(&findings);
}

const struct codec findings_codec = { .write = findings_write };
