FUZZERS := $(patsubst %.c,$(BUILD)/checked/%,$(sort $(wildcard tests/fuzz/*.c)))

.PHONY: fuzzers

# The objects are made by the rules of tests/unit/unit.mk.
$(FUZZERS): %: %.o $(BUILD)/checked/libkworkbpf.a
	$(CLANG) $(CHECKED_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

fuzzers: $(FUZZERS) ## build the fuzzers, which tests/fuzz/test_fuzz.py runs

-include $(FUZZERS:=.d)
