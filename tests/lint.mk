.PHONY: lint lint-inputs test

lint: ## check the style of C, Python and shell
	tools/lint

test: ## install what is missing, lint and run every test (needs root)
	tools/test

# What clang-tidy needs: the flags, the generated headers, and the kernel side as one unit.
lint-inputs: $(SKELETON) | $(BUILD)/lint
	$(file >$(BUILD)/lint/host-flags,$(ALL_CPPFLAGS) $(WARNINGS) -Itests)
	$(file >$(BUILD)/lint/bpf-flags,$(BPF_CFLAGS))
	printf '#include "%s"\n' $(BPF_CLASSES) bpf/queries.h \
		>$(BUILD)/lint/tracer.c

$(BUILD)/lint:
	mkdir -p $@
