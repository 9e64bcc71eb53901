# make           the libraries, static and shared, and the cube command
# make core      libcube and the cube command alone; make install-core installs them
# make comm      libcube-comm alone, which needs MPI
# make python    the Python package, in build/package; `pip install .` installs it
# make run       the quick start, on the best device
# make examples  every example, in build/examples
# make test      every test; see mk/test.mk for narrower targets
# make bench     every benchmark, or those that ONLY=name matches
# make chart     the same, and then the figures in the docs; see mk/bench.mk
# make fuzz      the reader of symbols under libFuzzer
# make lint      formatting and static checks
# make install   under PREFIX; make uninstall removes it
# make dist      a source tarball in build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include mk/toolchain.mk
include mk/library.mk
include mk/kernels.mk
include mk/python.mk
include mk/programs.mk
include mk/models.mk
include mk/interop.mk
include mk/operations.mk
include mk/bench.mk
include mk/check.mk
include mk/comm.mk
include mk/install.mk
include mk/suites.mk
include mk/opencl.mk
include mk/test.mk
include mk/generated.mk
include mk/emulated.mk
include mk/stand_in.mk
include mk/signature.mk
include mk/compat.mk
include mk/lint.mk

.PHONY: all core clean
core: $(LIBCUBE) $(LIBCUBE:.a=.so) $(BUILD)/bin/cube
all: $(LIBRARIES:%=$(BUILD)/lib/%.a) $(LIBRARIES:%=$(BUILD)/lib/%.so) core

clean:
	rm -rf $(BUILD)
