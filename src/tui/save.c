// SPDX-License-Identifier: GPL-2.0
#include "tui/save.h"

#include <string.h>
#include <unistd.h>

#include "format/json/report.h"
#include "session/sink.h"
#include "util/base.h"
#include "view/sort.h"

void save_suggest(struct ui *ui)
{
	time_t now = time(NULL);

	strftime(ui->path, sizeof(ui->path), "kworkbpf-%Y%m%d-%H%M%S.json", localtime(&now));
}

/* Every split is kept, shown or not, so that the file can answer all that the screen can. */
static void write_interval(FILE *file, const struct ui *ui)
{
	const struct interval *interval = ui_interval(ui);
	struct scope scope = ui->scope;
	struct view view;

	scope.by = interval->scope.by;
	scope.classes &= interval->scope.classes;
	view_build(&view, interval, &scope, NULL);
	json_write(file, &view, false);
	view_free(&view);
}

void save_interval(struct ui *ui)
{
	struct sink sink;

	if (!(ui->scope.classes & ui_interval(ui)->scope.classes)) {
		ui_say(ui, "Not saved: there are no figures yet.");
		return;
	}
	if (!*ui->path || !strcmp(ui->path, "-") || !access(ui->path, F_OK)) {
		ui_say(ui, "Not saved: '%s' is not the name of a new file.", ui->path);
		return;
	}
	if (!sink_open(&sink, ui->path) && !sink_begin(&sink, true)) {
		write_interval(sink.file, ui);
		if (!sink_commit(&sink))
			ui_say(ui, "Saved %s", ui->path);
	}
	sink_close(&sink);
}
