.PHONY: picture top-refresh

picture: all workload ## capture top under a real load as docs/top.svg (needs root)
	PYTHONPATH=tests /usr/bin/python3 tests/tui/picture.py $(BUILD) docs/top.svg

top-refresh: $(BUILD)/top-refresh ## build the driver that times top's refresh on a large machine

$(BUILD)/top-refresh: $(BUILD)/tests/tui/refresh.o $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

-include $(BUILD)/tests/tui/refresh.d
