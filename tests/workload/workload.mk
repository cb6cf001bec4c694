.PHONY: workload

workload: $(BUILD)/workload ## build the load generator that tests and the benchmark use

$(BUILD)/workload: $(wildcard tests/workload/*.[ch])
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) $(ALL_LDFLAGS) -pthread \
		-o $@ $(filter %.c,$^)
