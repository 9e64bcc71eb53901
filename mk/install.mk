# make install, install-core and uninstall, with PREFIX and DESTDIR; make dist.

PREFIX ?= /usr/local
INSTALL_PREFIX = $(abspath $(patsubst ~/%,$(HOME)/%,$(PREFIX)))
INSTALL_ROOT = $(DESTDIR)$(INSTALL_PREFIX)
CHECK_PREFIX = $(if $(word 2,$(PREFIX)),$(error PREFIX has a space, which pkg-config flags cannot carry))
FILL_IN = sed -e 's|@PREFIX@|$(INSTALL_PREFIX)|; s|@VERSION@|$(VERSION)|; s|@CUDA_LIBS@|$(CUDA_LIBS)|' \
    -e 's|@MPI_CFLAGS@|$(MPI_INCLUDE:%=-I%)|; s|@MPI_LIBS@|$(MPI_LIBS)|'

.PHONY: install install-core uninstall dist
install: all
install: INSTALLING = $(LIBRARIES)
install-core: core
install-core: INSTALLING = libcube

# An earlier release's private headers go. The pkg-config files name the libraries that are there.
install install-core:
	$(CHECK_PREFIX)
	@rm -rf '$(INSTALL_ROOT)/include/cube/detail'
	@$(foreach folder,$(sort $(dir $(HEADERS))),install -D -m 644 -t '$(INSTALL_ROOT)/$(folder)' $(folder)*.h &&) true
	@install -D -m 755 -t '$(INSTALL_ROOT)/bin' $(BUILD)/bin/cube
	@for library in $(INSTALLING); do \
	    install -D -m 755 -t '$(INSTALL_ROOT)/lib' $(BUILD)/lib/$$library.so.$(VERSION) && \
	    ln -sf $$library.so.$(VERSION) '$(INSTALL_ROOT)/lib'/$$library.so.$(MAJOR) && \
	    install -m 644 -t '$(INSTALL_ROOT)/lib' $(BUILD)/lib/$$library.a && \
	    ln -sf $$library.so.$(MAJOR) '$(INSTALL_ROOT)/lib'/$$library.so || exit; \
	done
	@install -d '$(INSTALL_ROOT)/lib/pkgconfig'
	@for package in cube cube-sim $(filter cube-comm,$(INSTALLING:lib%=%)); do \
	    $(FILL_IN) $$([ -e '$(INSTALL_ROOT)/lib/libcube-kernels.so' ] || echo '-e s/-lcube-kernels\S*\s//') \
	        mk/$$package.pc.in >'$(INSTALL_ROOT)/lib/pkgconfig'/$$package.pc || exit; \
	done
	@install -D -m 644 -t '$(INSTALL_ROOT)/lib/cmake/cube' cmake/*.cmake
	@$(FILL_IN) cmake/cube-config-version.cmake.in >'$(INSTALL_ROOT)/lib/cmake/cube/cube-config-version.cmake'
	@[ $@ = install ] || [ ! -e '$(INSTALL_ROOT)/lib/libcube-kernels.so' ] || \
	    echo 'The kernel library that was there is kept as it is: make install updates it.'
	@echo 'Installed. For pkg-config: export PKG_CONFIG_PATH=$(INSTALL_PREFIX)/lib/pkgconfig'

# Files that install did not write stay, and so do their folders.
INSTALLED = $(HEADERS) bin/cube $(patsubst mk/%.in,lib/pkgconfig/%,$(wildcard mk/*.pc.in)) \
    $(patsubst cmake/%,lib/cmake/cube/%,$(patsubst %.in,%,$(wildcard cmake/*))) \
    $(foreach end,a so so.$(MAJOR) so.$(VERSION),$(patsubst %,lib/%.$(end),$(sort $(LIBRARIES) libcube-comm)))
uninstall:
	$(CHECK_PREFIX)
	@[ -d '$(INSTALL_ROOT)/include/cube' ] || { echo 'cube is not installed in $(INSTALL_ROOT): see PREFIX.' >&2; exit 1; }
	@cd '$(INSTALL_ROOT)' && rm -f $(INSTALLED) && rm -rf include/cube/detail && \
	    for folder in include/cube lib/cmake/cube; do [ ! -d $$folder ] || find $$folder -type d -empty -delete; done

DIST := $(BUILD)/cube-$(VERSION).tar.gz
DIST_FILES := .ci .clang-format .clang-tidy .gitignore CMakeLists.txt Makefile README.md pyproject.toml \
    bench cmake docs examples include kernels mk python src tests
dist:
	@mkdir -p $(BUILD)
	@tar --sort=name --owner=0 --group=0 --numeric-owner --exclude=__pycache__ \
	    --transform='s|^|cube-$(VERSION)/|' -czf $(DIST) $(DIST_FILES)
	@echo '  $(DIST)'
