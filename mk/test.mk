# make test            all of the targets below, but test-slow
# make test-portable   the runtime suite on each backend; TYPES, BACKENDS and ONLY narrow it
# make test-compilers  the runtime suite on the CPU and in the simulator, built by each compiler
# make test-fast-math  the tests of numbers, built with fast-math flags
# make test-sanitize   the runtime suite under ASan and UBSan
# make test-threads    eight threads at once, under ThreadSanitizer
# make test-docs       the samples in the manual
# make test-signature  signatures and cube demangle; see mk/signature.mk
# make test-compile    the mistakes in tests/compile_fail
# make test-programs   installing, the examples and the cube command
# make test-compat     what worked with a release still works; see tests/compat/README.md
# make test-comm       cube-comm under mpirun; test-comm-example runs its example
# make test-stand-in   the CUDA backend against a stand-in; see mk/stand_in.mk
# make test-slow       the runtime tests that need gigabytes or minutes

HARNESS := $(wildcard tests/runtime/harness/*.c)
NUMBER_TESTS := $(wildcard tests/runtime/numbers/*.cu)
SIM_TESTS := $(wildcard tests/runtime/sim/*.cu tests/runtime/hopper/*.cu)
HOST_TESTS := $(wildcard $(foreach folder,host tune robust,tests/runtime/$(folder)/*.c tests/runtime/$(folder)/*.cu))
ROBUST_TESTS := $(wildcard tests/runtime/robust/*.c tests/runtime/robust/*.cu)
LIBRARY_TESTS := $(wildcard tests/runtime/library/*.c)
RUNTIME_TESTS := $(wildcard tests/runtime/*.cu tests/runtime/language/*.cu tests/runtime/tile/*.cu) $(NUMBER_TESTS)
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
WATCH_THREADS := -O0 -g1 -fsanitize=thread

# See tests/runtime/harness/ration.h.
RATIONED := malloc calloc realloc aligned_alloc posix_memalign strdup strndup free mmap munmap \
    pthread_create pthread_join
%/rationed.a: %/libcube.a mk/test.mk
	$(STEP) objcopy $(foreach name,$(RATIONED),--redefine-sym $(name)=rationed_$(name)) $< $@

# $(call suite,name,compile a .cu,compile a .c,link,library,tests) makes $(BUILD)/tests/name/suite.
define suite
$$(BUILD)/tests/$(1)/%.cu.o: tests/runtime/%.cu $$(SETTINGS) | $$(CHECK_READY)
	$$(STEP) $$(CCACHE) $(2) $$(DEPEND) $$(CHECK_FLAGS) -c $$< -o $$@

$$(BUILD)/tests/$(1)/%.c.o: tests/runtime/%.c $$(SETTINGS) | $$(CHECK_READY)
	$$(STEP) $$(CCACHE) $(3) $$(DEPEND) $$(AS_C) $$(CHECK_FLAGS) -c $$< -o $$@

$$(BUILD)/tests/$(1)/suite: $$(patsubst tests/runtime/%,$$(BUILD)/tests/$(1)/%.o,$(6) $$(HARNESS)) \
    $$(patsubst %/libcube.a,%/rationed.a,$(5))
	$$(STEP) $(4) $$^ $$(CHECK_LIBS) $$(SYSTEM_LIBS) -o $$@
endef
c_suite = $(call suite,$(1),$(2) $$(AS_C),$(2),$(2),$(3),$(4))

$(eval $(call library,$(BUILD)/tests/no-cuda,$(CC) $(CFLAGS),$(WITHOUT_CUDA)))
$(eval $(call library,$(BUILD)/tests/sanitized,$(CC) $$(SANITIZE),$(WITHOUT_CUDA)))
$(eval $(call library,$(BUILD)/tests/watched,$(CC) $$(WATCH_THREADS),$(WITHOUT_CUDA)))
NO_CUDA := $(BUILD)/tests/no-cuda/libcube.a
SANITIZED := $(BUILD)/tests/sanitized/libcube.a
FAST_MATH := $(if $(NVCC),--use_fast_math -Xcompiler) -ffast-math

# Under nvcc the host compiler is gcc, so the main suite covers gcc's SIMD levels either way.
$(eval $(call suite,main,$$(COMPILE_KERNEL),$(CC) $(CFLAGS),$$(LINK_KERNELS),$(KERNELS) $(LIBCUBE),$(RUNTIME_TESTS) $(SIM_TESTS) $(LIBRARY_TESTS) $(HOST_TESTS)))
$(eval $(call c_suite,sim,$(CC) $(CFLAGS) -DCUBE_SIM,$(SIM_KERNELS) $(NO_CUDA),$(RUNTIME_TESTS) $(SIM_TESTS) $(LIBRARY_TESTS) $(HOST_TESTS)))
$(eval $(call c_suite,cc,$(CC) $(CFLAGS) -DCUBE_ONE_CPU_TARGET,$(NO_CUDA),$(filter-out $(NUMBER_TESTS),$(RUNTIME_TESTS))))
$(eval $(call c_suite,clang,$(CLANG) $(CFLAGS),$(NO_CUDA),$(filter-out $(NUMBER_TESTS),$(RUNTIME_TESTS))))
$(eval $(call c_suite,clang-sim,$(CLANG) $(CFLAGS) -DCUBE_SIM,$(NO_CUDA),$(SIM_TESTS)))
$(eval $(call c_suite,sanitize,$(CC) $$(SANITIZE) -O0,$(SANITIZED),$(RUNTIME_TESTS) $(HOST_TESTS)))
$(eval $(call c_suite,sanitize-sim,$(CC) $$(SANITIZE) -O0 -DCUBE_SIM,$(SANITIZED),$(SIM_TESTS) $(ROBUST_TESTS)))
$(eval $(call c_suite,threads,$(CC) $$(WATCH_THREADS),$(BUILD)/tests/watched/libcube.a,$(ROBUST_TESTS)))
$(eval $(call c_suite,threads-sim,$(CC) $$(WATCH_THREADS) -DCUBE_SIM,$(BUILD)/tests/watched/libcube.a,$(ROBUST_TESTS)))
$(eval $(call suite,fast-math,$$(COMPILE_KERNEL) $(FAST_MATH),$(CC) $(CFLAGS),$$(LINK_KERNELS),$(LIBCUBE),$(NUMBER_TESTS)))
$(eval $(call suite,clang-fast-math,$(CLANG) $(CFLAGS) -ffast-math $$(AS_C),$(CLANG) $(CFLAGS),$(CLANG),$(NO_CUDA),$(NUMBER_TESTS)))

suite_of = $(1:%=$(BUILD)/tests/%/suite)
PORTABLE_SUITES := $(call suite_of,main sim)
OTHER_SUITES := $(call suite_of,$(if $(NVCC),cc) $(if $(CLANG),clang clang-sim))
FAST_MATH_SUITES := $(call suite_of,fast-math $(if $(CLANG),clang-fast-math))
SANITIZED_SUITES := $(call suite_of,sanitize sanitize-sim)
THREAD_SUITES := $(call suite_of,threads threads-sim)
NARROW = TYPES='$(TYPES)' ONLY='$(ONLY)'
TEST_STEPS := test-portable test-compilers test-fast-math test-sanitize test-threads test-signature
TEST_STEPS += test-compile test-programs test-compat test-docs test-comm test-comm-example test-stand-in

.PHONY: test test-build test-slow $(TEST_STEPS)
test-build: $(COMM_SUITE)
test-build: all examples $(BUILD)/bench/bench $(BUILD)/bench/simulator $(PORTABLE_SUITES) $(OTHER_SUITES) \
    $(FAST_MATH_SUITES) $(SANITIZED_SUITES) $(THREAD_SUITES)

# Everything builds in parallel, and then the steps run one at a time.
test: test-build
	@tests/total.sh '$(MAKE) --no-print-directory' $(TEST_STEPS)

test-portable: $(PORTABLE_SUITES)
	@$(NARROW) BACKENDS='$(BACKENDS)' tests/table.sh $^

test-slow: $(PORTABLE_SUITES)
	@$(NARROW) BACKENDS='$(BACKENDS)' SLOW=1 tests/table.sh $^

test-compilers: $(call suite_of,main) $(OTHER_SUITES)
	@$(NARROW) BACKENDS=cpu CUBE_SIMD=portable tests/table.sh $<
	@$(if $(OTHER_SUITES),$(NARROW) BACKENDS='cpu sim' tests/table.sh $(OTHER_SUITES))

test-fast-math: $(FAST_MATH_SUITES)
	@$(NARROW) tests/table.sh $<
	@$(if $(CLANG),$(NARROW) BACKENDS=cpu tests/table.sh $(lastword $^))

test-sanitize: $(SANITIZED_SUITES)
	@$(NARROW) BACKENDS='cpu sim' ASAN_OPTIONS=allocator_may_return_null=1 tests/table.sh $^

# Older ThreadSanitizers cannot start where addresses are very random.
test-threads: $(THREAD_SUITES)
	@ONLY=robust/threads BACKENDS='cpu sim' $(shell setarch -R true 2>/dev/null && echo setarch -R) tests/table.sh $^

test-docs: all
	@BUILD='$(BUILD)' CC='$(CC)' NVCC='$(NVCC)' tests/docs/run.sh

test-compile:
	@CC='$(CC)' CLANG='$(CLANG)' NVCC='$(NVCC)' ONLY='$(ONLY)' tests/compile_fail/run.sh

test-programs: all examples
	@BUILD='$(BUILD)' CC='$(CC)' NVCC='$(NVCC)' MAKE='$(MAKE)' PYTHON='$(PYTHON)' SLOW='$(SLOW)' \
	    tests/programs/run.sh
