# The examples.

CUBLAS := $(if $(NVCC),$(wildcard $(CUDA_LIBDIR)/libcublasLt.so))
EXAMPLES := $(patsubst examples/%.cu,$(BUILD)/examples/%,$(wildcard examples/*.cu))

$(BUILD)/examples/%.o: examples/%.cu $(SETTINGS)
	$(STEP) $(CCACHE) $(COMPILE_KERNEL) $(DEPEND) -c $< -o $@

$(EXAMPLES): %: %.o $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(SYSTEM_LIBS) -o $@

.PHONY: examples run
examples: $(EXAMPLES)

run: $(BUILD)/examples/quickstart
	@$<
