# SPDX-License-Identifier: GPL-2.0
.PHONY: cookbook troubles

cookbook: ## stage the troubles of docs/cookbook.md in a guest, and write their output there
	tools/install-packages tools/packages.txt tests/packages.txt tests/lab/packages.txt
	PYTHONPATH=tests:tools /usr/bin/python3 tests/docs/cookbook.py

troubles: ## try why on more troubles and on ordinary loads; the machine must be idle
	tools/install-packages tools/packages.txt tests/packages.txt tests/lab/packages.txt
	ALL_TROUBLES=1 /usr/bin/python3 -m pytest tests/docs/test_troubles.py

$(BUILD)/pour: $(BUILD)/tests/docs/pour.o
	$(CC) $(CFLAGS) $(ALL_LDFLAGS) -o $@ $^
