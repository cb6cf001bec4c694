# Unit tests and fuzzers link with one copy of src/, built with the sanitizers and with coverage.
CHECKED := $(BUILD)/checked
CHECKED_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all
CHECKED_OBJECTS := $(patsubst %.c,$(CHECKED)/%.o,$(filter-out src/main.c,$(SOURCES)))
UNIT_TESTS := $(patsubst %.c,$(CHECKED)/%,$(sort $(wildcard tests/unit/*.c)))

.PHONY: unit checked

$(CHECKED)/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(ALL_CPPFLAGS) $(WARNINGS) $(CHECKED_CFLAGS) -MMD -MP -c -o $@ $<

$(filter $(CHECKED)/src/collect/%,$(CHECKED_OBJECTS)): $(SKELETON)

$(CHECKED)/libkworkbpf.a: $(CHECKED_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(UNIT_TESTS): %: %.o $(CHECKED)/libkworkbpf.a
	$(CLANG) $(CHECKED_CFLAGS) -o $@ $^ $(LDLIBS) -lcmocka

$(CHECKED)/kworkbpf: $(CHECKED)/src/main.o $(CHECKED)/libkworkbpf.a
	$(CLANG) $(CHECKED_CFLAGS) -o $@ $^ $(LDLIBS)

unit: $(UNIT_TESTS) ## run the unit tests, under ASan and UBSan
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

checked: $(CHECKED)/kworkbpf ## build build/checked/kworkbpf, with ASan and UBSan

-include $(CHECKED_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(CHECKED)/src/main.d
