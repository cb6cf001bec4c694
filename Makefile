VERSION := 0.3.0

BUILD ?= build
CLANG ?= clang
# Ubuntu's bpftool is a wrapper that fails unless the running kernel's own tools are installed.
# Making a skeleton does not involve the kernel, so the tool of any other kernel will do.
BPFTOOL ?= $(shell for tool in bpftool /usr/sbin/bpftool \
	$$(printf '%s\n' /usr/lib/linux-tools/*/bpftool | sort -rV); do \
	$$tool version >/dev/null 2>&1 && echo $$tool && break; done)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PACKAGES := libbpf json-c ncursesw libevent_extra libevent_core libcap zlib
OLDEST_LIBBPF := $(shell sed -n 's/^libbpf-dev //p' tools/packages.txt)
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
PKG_FLAGS := $(if $(STATIC),--static)

ALL_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -Isrc -I. -isystem $(BUILD)/gen \
	$(filter -I%,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)) $(CPPFLAGS)
ALL_CFLAGS := $(ALL_CPPFLAGS) $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS := $(if $(STATIC),-static) -Wl,--as-needed $(LDFLAGS)
LDLIBS := $(shell $(PKG_CONFIG) $(PKG_FLAGS) --libs $(PACKAGES) 2>/dev/null) -lm

# v2 is the newest instruction set that every 5.10 JIT and verifier handles well.
BPF_CFLAGS := -target bpf -mcpu=v2 -O2 -g -std=gnu11 -I. -Ivmlinux $(WARNINGS) \
	-Wno-unused-parameter -fdebug-prefix-map=$(CURDIR)=.

SOURCES := $(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
BPF_CLASSES := $(sort $(wildcard bpf/classes/*.h))
SKELETON := $(BUILD)/gen/kworkbpf.skel.h

.DELETE_ON_ERROR:
.PHONY: all clean help

all: $(BUILD)/kworkbpf ## build build/kworkbpf

$(BUILD)/kworkbpf: $(OBJECTS)
	$(CC) $(CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MD -MP -c -o $@ $<

$(OBJECTS) $(BUILD)/gen/kworkbpf.bpf.o: | $(BUILD)/gen/requirements-met

# The compiler's own errors would not say what is wrong.
$(BUILD)/gen/requirements-met:
	@$(PKG_CONFIG) --atleast-version=$(OLDEST_LIBBPF) libbpf || { \
		echo "kworkbpf needs libbpf $(OLDEST_LIBBPF) or later, and $(PKG_CONFIG) finds" \
			"$$($(PKG_CONFIG) --modversion libbpf 2>/dev/null || echo none)." \
			"See docs/install.md." >&2; exit 1; }
	@test -n "$(BPFTOOL)" || { \
		echo "kworkbpf needs bpftool, and none that runs was found." \
			"Install it, or name it with BPFTOOL=FILE." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

# The page includes these with .incbin, which -MD does not see.
$(BUILD)/src/format/html/html.o: src/format/html/page.css src/format/html/page.js
$(BUILD)/src/format/html/flames.o: src/format/html/flames.css src/format/html/flames.js

$(filter $(BUILD)/src/collect/%,$(OBJECTS)): | $(SKELETON)

$(BUILD)/gen/kworkbpf.bpf.o: bpf/kworkbpf.bpf.c $(BPF_CLASSES)
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP $(addprefix -include ,$(BPF_CLASSES)) -c -o $@ $<

# "gen object" drops DWARF and keeps BTF. What bpftool writes is not ours to lint.
$(BUILD)/%.skel.h: $(BUILD)/%.bpf.o
	$(BPFTOOL) gen object $(<:.o=.min.o) $<
	echo '/* NOLINTBEGIN */' >$@
	$(BPFTOOL) gen skeleton $(<:.o=.min.o) name $(notdir $*)_bpf >>$@
	echo '/* NOLINTEND */' >>$@

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | sort | expand -t 14

include $(sort $(wildcard tests/*.mk tests/*/*.mk tools/*/*.mk))
-include $(OBJECTS:.o=.d) $(BUILD)/gen/kworkbpf.bpf.d
