# The builds of the runtime suite. `main` and `sim` have every test, for every type.

HARNESS := $(wildcard tests/runtime/harness/*.c)
NUMBER_TESTS := $(wildcard tests/runtime/numbers/*.cu)
SIM_TESTS := $(wildcard tests/runtime/sim/*.cu tests/runtime/hopper/*.cu)
HOST_TESTS := $(wildcard $(foreach folder,host tune compile robust,tests/runtime/$(folder)/*.c tests/runtime/$(folder)/*.cu))
ROBUST_TESTS := $(wildcard tests/runtime/robust/*.c tests/runtime/robust/*.cu)
LIBRARY_TESTS := $(wildcard tests/runtime/library/*.c)
RUNTIME_TESTS := $(wildcard tests/runtime/*.cu tests/runtime/language/*.cu tests/runtime/tile/*.cu) $(NUMBER_TESTS)
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
WATCH_THREADS := -O0 -g1 -fsanitize=thread

# Only these are built for every level of SIMD, which takes the compiler over twice as long.
SIMD_TESTS := $(addprefix tests/runtime/,axpy.cu branch.cu lanes.cu quantised.cu vector.cu numbers/cast.cu \
    numbers/math.cu numbers/narrow.cu numbers/vector_casts.cu)
TEST_FLAGS = $(DEPEND) $(CHECK_FLAGS) $(if $(filter $(SIMD_TESTS),$<),,-DCUBE_ONE_CPU_TARGET)

# What gcc's optimiser meets only as C. It meets the rest through nvcc, and as C in the simulator.
C_TESTS := $(filter-out $(NUMBER_TESTS),$(SIMD_TESTS)) $(wildcard tests/runtime/language/*.cu) \
    $(addprefix tests/runtime/,examples.cu mask.cu match.cu struct.cu struct_types.cu view.cu tile/examples.cu)

# How the simulator tells calls apart depends on the optimiser, so its own tests keep CFLAGS.
SIM_SUITE_FLAGS = $(if $(filter $(SIM_TESTS),$<),$(CFLAGS) -DCUBE_SIM,$(SIM_FLAGS))

# See tests/runtime/harness/ration.h.
RATIONED := malloc calloc realloc aligned_alloc posix_memalign strdup strndup free mmap munmap \
    pthread_create pthread_join
OBJCOPY ?= objcopy
%/rationed.a: %/libcube.a mk/suites.mk
	$(STEP) $(OBJCOPY) $(foreach name,$(RATIONED),--redefine-sym $(name)=rationed_$(name)) $< $@

# $(call suite,name,compile a .cu,compile a .c,link,library,tests) makes $(BUILD)/tests/name/suite.
define suite
$$(BUILD)/tests/$(1)/%.cu.o: tests/runtime/%.cu $$(SETTINGS) | $$(CHECK_READY)
	$$(STEP) $$(CCACHE) $(2) $$(TEST_FLAGS) -c $$< -o $$@

$$(BUILD)/tests/$(1)/%.c.o: tests/runtime/%.c $$(SETTINGS) | $$(CHECK_READY)
	$$(STEP) $$(CCACHE) $(3) $$(AS_C) $$(TEST_FLAGS) -c $$< -o $$@

$$(BUILD)/tests/$(1)/suite: $$(patsubst tests/runtime/%,$$(BUILD)/tests/$(1)/%.o,$(6) $$(HARNESS)) \
    $$(patsubst %/libcube.a,%/rationed.a,$(5))
	$$(STEP) $(4) $$(filter %.o,$$^) $$(filter %.a,$$^) $$(CHECK_LIBS) $$(SYSTEM_LIBS) -o $$@
endef
c_suite = $(call suite,$(1),$(2) $$(AS_C),$(2),$(2),$(3),$(4))

$(eval $(call library,$(BUILD)/tests/sanitized,$(CC) $$(SANITIZE),$(WITHOUT_CUDA)))
$(eval $(call library,$(BUILD)/tests/watched,$(CC) $$(WATCH_THREADS),$(WITHOUT_CUDA)))
NO_CUDA := $(BUILD)/tests/no-cuda/libcube.a
SANITIZED := $(BUILD)/tests/sanitized/libcube.a
SANITIZED_KERNELS := $(BUILD)/tests/sanitized/libcube-kernels.a
FAST_MATH := $(if $(NVCC),--use_fast_math -Xcompiler) -ffast-math

$(NO_CUDA): $(WITHOUT_CUDA:src/%.c=$(BUILD)/lib/objects/%.o)
	$(STEP) rm -f $@ && $(AR) qcs $@ $^

$(eval $(call kernel_library,$(SANITIZED_KERNELS:.a=),$(CC) $$(SANITIZE) -O0 $$(AS_C),$(CC) $$(SANITIZE)))

# Under nvcc the host compiler is gcc, so the main suite covers gcc's SIMD levels either way.
$(eval $(call suite,main,$$(COMPILE_KERNEL),$(CC) $(CFLAGS),$$(LINK_KERNELS),$(KERNELS) $(LIBCUBE),$(RUNTIME_TESTS) $(SIM_TESTS) $(LIBRARY_TESTS) $(HOST_TESTS)))
$(eval $(call c_suite,sim,$(CC) $$(SIM_SUITE_FLAGS),$(SIM_KERNELS) $(NO_CUDA),$(RUNTIME_TESTS) $(SIM_TESTS) $(LIBRARY_TESTS) $(HOST_TESTS)))
$(eval $(call c_suite,cc,$(CC) $(CFLAGS) -DTYPE_SHARE=3 -DCUBE_ONE_CPU_TARGET,$(NO_CUDA),$(C_TESTS)))
$(eval $(call c_suite,clang,$(CLANG) $(CFLAGS) -DTYPE_SHARE=2,$(NO_CUDA),$(filter-out $(NUMBER_TESTS),$(RUNTIME_TESTS))))
$(eval $(call c_suite,clang-sim,$(CLANG) $(CFLAGS) -DCUBE_SIM,$(NO_CUDA),$(SIM_TESTS)))
$(eval $(call c_suite,sanitize,$(CC) $$(SANITIZE) -O0 -DTYPE_SHARE=1,$(SANITIZED_KERNELS) $(SANITIZED),$(RUNTIME_TESTS) $(LIBRARY_TESTS) $(HOST_TESTS)))
$(eval $(call c_suite,threads,$(CC) $$(WATCH_THREADS),$(BUILD)/tests/watched/libcube.a,$(ROBUST_TESTS)))
$(eval $(call c_suite,threads-sim,$(CC) $$(WATCH_THREADS) -DCUBE_SIM,$(BUILD)/tests/watched/libcube.a,$(ROBUST_TESTS)))
$(eval $(call suite,fast-math,$$(COMPILE_KERNEL) $(FAST_MATH),$(CC) $(CFLAGS),$$(LINK_KERNELS),$(LIBCUBE),$(NUMBER_TESTS)))
$(eval $(call suite,clang-fast-math,$(CLANG) $(CFLAGS) -ffast-math $$(AS_C),$(CLANG) $(CFLAGS),$(CLANG),$(NO_CUDA),$(NUMBER_TESTS)))

# Here the simulator itself is what the sanitizers watch, so the tests' objects serve as they are.
$(BUILD)/tests/sanitize-sim/suite: $(patsubst tests/runtime/%,$(BUILD)/tests/sim/%.o,$(SIM_TESTS) $(ROBUST_TESTS) \
    $(HARNESS)) $(SANITIZED:libcube.a=rationed.a)
	$(STEP) $(CC) $(SANITIZE) $^ $(CHECK_LIBS) $(SYSTEM_LIBS) -o $@

# The library in a simulator that fuses multiply-adds. The other families only move and fold values.
FUSING := attention matmul norm
FUSED_KERNELS := $(BUILD)/tests/fused/libcube-kernels
FUSED_OBJECTS := $(patsubst kernels/%,$(FUSED_KERNELS).objects/%.o,$(wildcard $(FUSING:%=kernels/%/*.cu)))
$(eval $(call kernel_library,$(FUSED_KERNELS),$(CC) $$(SIM_FLAGS) -DCUBE_SIM_FUSED $$(AS_C),$(CC) $$(SIM_FLAGS)))
$(BUILD)/tests/fused/suite: $(patsubst tests/runtime/%,$(BUILD)/tests/sim/%.o,$(LIBRARY_TESTS) $(HARNESS)) \
    $(FUSED_OBJECTS) $(SIM_KERNELS) $(NO_CUDA:libcube.a=rationed.a)
	$(STEP) $(CC) $(CFLAGS) $^ $(CHECK_LIBS) $(SYSTEM_LIBS) -o $@

suite_of = $(1:%=$(BUILD)/tests/%/suite)
PORTABLE_SUITES := $(call suite_of,main sim)
OTHER_SUITES := $(call suite_of,$(if $(NVCC),cc) $(if $(CLANG),clang clang-sim))
FAST_MATH_SUITES := $(call suite_of,fast-math $(if $(CLANG),clang-fast-math))
SANITIZED_SUITES := $(call suite_of,sanitize sanitize-sim)
FUSED_SUITES := $(call suite_of,$(if $(shell grep -m1 -owE 'fma|asimd' /proc/cpuinfo),fused))
THREAD_SUITES := $(call suite_of,threads threads-sim)
