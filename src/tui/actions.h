/* SPDX-License-Identifier: GPL-2.0 */
/* The actions of keys and clicks. A comment says what the argument is, where there is one. */
#pragma once

#include "tui/ui.h"

action_fn act_quit;
action_fn act_enter_mode; /* an enum mode */
action_fn act_accept;
action_fn act_back;
action_fn act_redraw;

action_fn act_move;	  /* by lines */
action_fn act_move_page;  /* by pages */
action_fn act_pick_line;  /* of the view; picking it again opens it */
action_fn act_pick_item;  /* of a menu */
action_fn act_open_stuck; /* which of the view's flights, or the next that is stuck */

action_fn act_sort_column; /* of the layout; choosing it again reverses it */
action_fn act_sort_next;   /* 1 for the column to the right, -1 for the left */
action_fn act_reverse;

action_fn act_toggle_class; /* an enum work_class */
action_fn act_toggle_cpus;
action_fn act_toggle_blame;
action_fn act_toggle_profile;
action_fn act_toggle_sum;
action_fn act_restart_sum;

action_fn act_pause;
action_fn act_change_rate; /* 1 for a longer period, -1 for a shorter */
action_fn act_seek;	   /* by intervals */

action_fn act_type;  /* a byte */
action_fn act_erase; /* a number of characters */

/* Carries out ui->request, and shows the new classes or splits if that works. */
void actions_start_tracing(struct ui *ui);
