# The examples.

CUBLAS := $(if $(NVCC),$(wildcard $(CUDA_LIBDIR)/libcublasLt.so))
EXAMPLE_PARTS := $(wildcard examples/*/*.cu examples/*.h)
EXAMPLES := $(patsubst examples/%.cu,$(BUILD)/examples/%,$(wildcard examples/*.cu))

$(BUILD)/examples/%.o: examples/%.cu $(EXAMPLE_PARTS) $(HEADERS) $(SETTINGS)
	$(STEP) $(COMPILE_KERNEL) -c $< -o $@

$(EXAMPLES): %: %.o $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(SYSTEM_LIBS) -o $@

.PHONY: examples run
examples: $(EXAMPLES)

run: $(BUILD)/examples/quickstart
	@$<
