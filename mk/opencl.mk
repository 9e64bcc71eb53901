# The runtime suite on OpenCL. Its host code is built as C, and `cube embed` gives it the kernels.

OPENCL_CLANG ?= clang-19
LLVM_SPIRV ?= llvm-spirv-19
export OPENCL_CLANG LLVM_SPIRV
OPENCL_ARCH ?= spirv

OPENCL_TESTS := $(RUNTIME_TESTS) $(LIBRARY_TESTS) $(HOST_TESTS)
WITH_KERNELS := $(wildcard tests/runtime/language/*.cu tests/runtime/tile/stream*.cu)
WITH_KERNELS += $(shell grep -lE 'cube_(tile_)?kernel\W|include .*\.cu' $(filter %.cu,$(OPENCL_TESTS)))
OPENCL_SUITE := $(BUILD)/tests/opencl/suite

$(eval $(call c_suite,opencl,$(CC) -O0 -DFOR_OPENCL -DTYPE_SHARE=4 -DCUBE_ONE_CPU_TARGET,$(KERNELS) $(LIBCUBE),$(OPENCL_TESTS)))

$(BUILD)/tests/opencl/%.opencl.c: tests/runtime/%.cu $(BUILD)/packed-headers | $(BUILD)/bin/cube $(CHECK_READY)
	$(STEP) $(BUILD)/bin/cube embed $< --arch $(OPENCL_ARCH) -DTYPE_SHARE=4 $(filter -I%,$(CHECK_FLAGS)) -o $@

$(BUILD)/tests/opencl/%.opencl.o: $(BUILD)/tests/opencl/%.opencl.c
	$(STEP) $(CC) $(AS_C) -c $< -o $@

$(OPENCL_SUITE): $(sort $(WITH_KERNELS:tests/runtime/%.cu=$(BUILD)/tests/opencl/%.opencl.o))
