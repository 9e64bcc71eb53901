# make test            all of the targets below, but test-slow
# make test-portable   the runtime suite on each backend; TYPES, BACKENDS and ONLY narrow it
# make test-compilers  the runtime suite on the CPU and in the simulator, built by each compiler
# make test-fast-math  the tests of numbers, built with fast-math flags
# make test-fused      the library's tests, in a simulator that fuses multiply-adds
# make test-generated  random kernels give the same bits from each compiler; see mk/generated.mk
# make test-emulated   on Arm64 and on an x86-64 with no AVX, under qemu; see mk/emulated.mk
# make test-sanitize   the runtime suite under ASan and UBSan
# make test-threads    eight threads at once, under ThreadSanitizer
# make test-docs       the samples in the manual
# make test-signature  signatures and cube demangle; see mk/signature.mk
# make test-compile    the mistakes in tests/compile_fail
# make test-architectures  that the kernel library compiles for sm_75, sm_80 and sm_120
# make test-programs   installing, the examples and the cube command
# make test-python     the Python package, as pip installs it
# make test-compat     what worked with a release still works; see tests/compat/README.md
# make test-comm       cube-comm under mpirun; test-comm-example runs its example
# make test-stand-in   the CUDA backend against a stand-in; see mk/stand_in.mk
# make test-opencl     what stands in for other vendors' GPUs; see mk/opencl.mk
# make test-slow       the runtime tests that need gigabytes or minutes, many more random kernels, and all on OpenCL

NARROW = TYPES='$(TYPES)' ONLY='$(ONLY)'

# The longest come first, so that no core is idle at the end.
TEST_STEPS := test-portable test-programs test-sanitize test-opencl test-compat test-docs test-compilers test-compile
TEST_STEPS += test-python test-fused test-generated test-emulated
TEST_STEPS += test-signature test-comm test-stand-in test-threads test-fast-math test-architectures test-comm-example

# $(call run_step,command) is a step's recipe. Under `make test` it keeps a log, and never fails.
LOGS := $(BUILD)/tests/logs
run_step = @$(if $(IN_TEST),tests/step.sh $(LOGS)/$@ '$(subst ','\'',$(1))',$(1))

.PHONY: test test-build test-slow $(TEST_STEPS)
test-build: all examples bench-build $(PORTABLE_SUITES) $(OTHER_SUITES) $(FAST_MATH_SUITES) \
    $(OPENCL_SUITE) $(FUSED_SUITES) $(SANITIZED_SUITES) $(THREAD_SUITES) $(COMM_SUITE)

# Each step starts when what it needs is built, and they run side by side.
test: IN_TEST := yes
test: $(TEST_STEPS) test-build
	@tests/total.sh $(TEST_STEPS:%=$(LOGS)/%)

test-portable: $(PORTABLE_SUITES) $(OPENCL_SUITE)
	$(call run_step,$(NARROW) BACKENDS='$(BACKENDS)' $(OPENCL_CACHES) $(if $(OPENCL_SUITE),,ABSENT=opencl) tests/table.sh $^)

test-slow: $(PORTABLE_SUITES) $(WHOLE_OPENCL_SUITE)
	@$(if $(filter-out opencl,$(or $(BACKENDS),all)),$(NARROW) BACKENDS='$(BACKENDS)' SLOW=1 tests/table.sh $(PORTABLE_SUITES))
	@$(if $(filter opencl,$(or $(BACKENDS),opencl)),$(NARROW) BACKENDS=opencl $(OPENCL_CACHES) \
	    $(if $(WHOLE_OPENCL_SUITE),,ABSENT=opencl) tests/table.sh $(WHOLE_OPENCL_SUITE))

test-compilers: $(call suite_of,main) $(OTHER_SUITES)
	$(call run_step,$(NARROW) BACKENDS=cpu CUBE_SIMD=portable tests/table.sh $< \
	    $(if $(OTHER_SUITES),&& $(NARROW) BACKENDS='cpu sim' tests/table.sh $(OTHER_SUITES)))

test-fast-math: $(FAST_MATH_SUITES)
	$(call run_step,$(NARROW) tests/table.sh $< $(if $(CLANG),&& $(NARROW) BACKENDS=cpu tests/table.sh $(lastword $^)))

test-fused: $(FUSED_SUITES)
	$(call run_step,$(if $^,$(NARROW) tests/table.sh $^,echo '0 passed$(COMMA) 0 failed$(COMMA) 1 skipped'))

test-sanitize: $(SANITIZED_SUITES)
	$(call run_step,$(NARROW) BACKENDS='cpu sim' ASAN_OPTIONS=allocator_may_return_null=1 tests/table.sh $^)

# Older ThreadSanitizers cannot start where addresses are very random.
test-threads: $(THREAD_SUITES)
	$(call run_step,ONLY=robust/threads BACKENDS='cpu sim' $(shell setarch -R true 2>/dev/null && echo setarch -R) \
	    tests/table.sh $^)

test-docs: core
	$(call run_step,BUILD='$(BUILD)' CC='$(CC)' NVCC='$(NVCC)' tests/docs/run.sh)

# These results stand until a header, a case or a compiler's name changes.
MISTAKES := CC='$(CC)' CLANG='$(CLANG)' NVCC='$(NVCC)' ONLY='$(ONLY)' tests/compile_fail/run.sh
MISTAKES_LOG := $(BUILD)/tests/compile.log
$(MISTAKES_LOG): $(HEADERS) $(wildcard tests/compile_fail/*) tests/compile_fail $(SETTINGS)
	$(STEP) $(MISTAKES) >$@.new && mv $@.new $@ || rm -f $@

test-compile: $(if $(ONLY),,$(MISTAKES_LOG))
	$(call run_step,$(if $(ONLY),$(MISTAKES),cat $< 2>/dev/null || { cat $<.new; false; }))

# Cards that no test runs on here. The library's first instances cover its files, and the tests add
# the instructions that differ by type.
OTHER_ARCHITECTURES := sm_75 sm_80 sm_120
TYPED_BY_ARCHITECTURE := tests/runtime/tile/mma.cu tests/runtime/numbers/narrow.cu tests/runtime/small_types.cu
cubins = $(patsubst %,$(BUILD)/tests/$(1)/%.o,$(filter %.cu,$(KERNEL_SOURCES)) $(TYPED_BY_ARCHITECTURE))
CUBINS := $(foreach each,$(OTHER_ARCHITECTURES),$(call cubins,$(each)))

define architecture
$(call cubins,$(1)): $$(BUILD)/tests/$(1)/%.o: % $$(SETTINGS) | $$(CHECK_READY)
	$$(STEP) $$(NVCC) $$(NVCC_FLAGS) $$(DEPEND) $$(CHECK_FLAGS) -arch=$(1) -cubin \
	    $$(if $$(filter kernels/%,$$<),-DCUBE__ONE_INSTANCE) $$< -o $$@
endef
$(foreach each,$(OTHER_ARCHITECTURES),$(eval $(call architecture,$(each))))

test-architectures: $(if $(NVCC),$(CUBINS))
	$(call run_step,echo '$(words $^) passed$(COMMA) 0 failed$(COMMA) $(words $(filter-out $^,$(CUBINS))) skipped')

test-programs: all examples $(BUILD)/tests/gguf-changes
	$(call run_step,BUILD='$(BUILD)' CC='$(CC)' NVCC='$(NVCC)' MAKE='$(SUBMAKE)' PYTHON='$(PYTHON)' SLOW='$(SLOW)' \
	    OPENCL_ARCH='$(OPENCL_ARCH)' tests/programs/run.sh)

test-python: $(KERNELS:.a=.so)
	$(call run_step,BUILD='$(BUILD)' PYTHON='$(PYTHON)' tests/python/run.sh)
