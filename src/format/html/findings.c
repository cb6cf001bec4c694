// SPDX-License-Identifier: GPL-2.0
#include "format/html/findings.h"

#include "format/html/markup.h"
#include "why/why.h"

static void write_finding(FILE *out, const struct finding *finding)
{
	fputs("<li><b>", out);
	for (size_t i = 0; i < finding->sentences.count; i++) {
		html_text(out, finding->sentences.items[i]);
		fputs(i ? " " : "</b><p>", out);
	}
	fputs("</p><small>Look closer:</small> <code>", out);
	html_text(out, finding->command);
	fputs("</code>\n", out);
}

static void write_health(FILE *out, const struct view *view)
{
	struct texts lines = why_describe_health(view);

	for (size_t i = 0; i < lines.count; i++) {
		fputs("<p>", out);
		html_text(out, lines.items[i]);
		fputs("</p>", out);
	}
	texts_free(&lines);
}

void html_findings(FILE *out, const struct view *view, bool asked_for)
{
	struct findings findings = why_find(view);

	if (findings.count) {
		fputs("<section id=findings><h2>Findings</h2><ol>\n", out);
		for_each_finding(finding, &findings)
			write_finding(out, finding);
		fputs("</ol></section>\n", out);
	} else if (asked_for) {
		fputs("<section id=findings><h2>Findings</h2>", out);
		write_health(out, view);
		fputs("</section>\n", out);
	}
	findings_free(&findings);
}
