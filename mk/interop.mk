# The examples that meet other software: PyTorch, cuBLAS and cuTile.

$(BUILD)/examples/cublas/layer: %: %.o $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ -lcublas -Xlinker -rpath=$(CUDA_LIBDIR) $(SYSTEM_LIBS) -o $@

$(BUILD)/examples/cutile/launch: examples/cutile/launch.c $(HEADERS) $(LIBCUBE)
	$(STEP) $(CC) $(CFLAGS) $(AS_C) $< -x none $(LIBCUBE) $(CUDA_LIBS) $(SYSTEM_LIBS) -o $@

examples: $(BUILD)/examples/cutile/launch $(if $(CUBLAS),$(BUILD)/examples/cublas/layer)

.PHONY: run-torch run-cutile
run-torch: $(PACKAGE_READY)
	@$(WITH_PACKAGE) $(PYTHON) examples/torch/example.py

run-cutile: $(BUILD)/examples/cutile/launch
	@$(PYTHON) examples/cutile/export.py $(<D) $(if $(GPU_PRESENT),sm_$(subst .,,$(GPU_PRESENT)))
	@$< $(<D)
