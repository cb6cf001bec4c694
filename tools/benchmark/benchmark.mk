.PHONY: bench

bench: ## measure what kworkbpf costs, beside the floor and its peers (needs root)
	tools/bench

$(BUILD)/floor: tools/benchmark/floor.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $< $(LDLIBS)
