PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system

SHARE := $(BUILD)/share
DESCRIBE := $(BUILD)/tools/install/describe

.PHONY: share install uninstall deb

share: $(addprefix $(SHARE)/kworkbpf.,1 bash zsh) ## make the manual page and the completions

$(DESCRIBE): $(DESCRIBE).o $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)

$(SHARE)/%: contrib/completion/% $(DESCRIBE) | $(SHARE)
	$(DESCRIBE) <$< >$@

$(SHARE)/kworkbpf.1: docs/kworkbpf.1.scd $(DESCRIBE) | $(SHARE)
	$(DESCRIBE) <$< >$@.scd
	scdoc <$@.scd >$@

$(SHARE):
	mkdir -p $@

# $(call each_file,F) expands F with the mode, the source and the destination of each file.
define each_file
$(call $1,755,$(BUILD)/kworkbpf,$(BINDIR)/kworkbpf)
$(call $1,644,$(SHARE)/kworkbpf.1,$(DATADIR)/man/man1/kworkbpf.1)
$(call $1,644,$(SHARE)/kworkbpf.bash,$(DATADIR)/bash-completion/completions/kworkbpf)
$(call $1,644,$(SHARE)/kworkbpf.zsh,$(ZSHDIR)/_kworkbpf)
$(call $1,644,contrib/alerts.yml,$(DATADIR)/kworkbpf/alerts.yml)
$(call $1,644,contrib/dashboard.json,$(DATADIR)/kworkbpf/dashboard.json)
$(if $(UNITDIR),$(call $1,644,$(SHARE)/kworkbpf.service,$(UNITDIR)/kworkbpf.service))
endef
install_file = install -D -m $1 $2 "$(DESTDIR)$3"
remove_file = rm -f "$(DESTDIR)$3"

install: all share ## install under PREFIX (/usr/local), inside DESTDIR
	rm -f $(SHARE)/kworkbpf.service
	sed 's|=/usr/bin/|=$(BINDIR)/|' contrib/kworkbpf.service >$(SHARE)/kworkbpf.service
	$(call each_file,install_file)

uninstall: ## remove what install put there
	$(call each_file,remove_file)
	rm -df "$(DESTDIR)$(DATADIR)/kworkbpf"

# In a copy, since dpkg-buildpackage cleans its tree and writes to the directory above it.
deb: ## build a Debian package in build/deb
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/source
	cp -R Makefile *.md bpf contrib debian docs src tools vmlinux $(BUILD)/deb/source
	cd $(BUILD)/deb/source && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign
	rm -rf $(BUILD)/deb/source

-include $(DESCRIBE).d
