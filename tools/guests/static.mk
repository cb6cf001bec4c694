# SPDX-License-Identifier: GPL-2.0
.PHONY: static static-arm64

PROGRAM := kworkbpf

static: ## build build/static/kworkbpf, which needs no libraries
	$(MAKE) BUILD=$(BUILD)/$@ STATIC=1 $(BUILD)/$@/$(PROGRAM)

static-arm64: ## build build/static-arm64/kworkbpf, the same for arm64
	sysroot=$$(tools/lab sysroot arm64) && \
	PKG_CONFIG_SYSROOT_DIR=$$sysroot \
	PKG_CONFIG_LIBDIR=$$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig \
	$(MAKE) BUILD=$(BUILD)/$@ STATIC=1 CC="aarch64-linux-gnu-gcc --sysroot=$$sysroot" \
		$(BUILD)/$@/$(PROGRAM)
