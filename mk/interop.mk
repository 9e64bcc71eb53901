# The examples that meet other software: PyTorch, cuBLAS and cuTile.

TORCH_LIBRARY := $(BUILD)/examples/torch/libgelu.so

# PyTorch carries a dlpack.h, which serves where the system has none.
TORCH_DLPACK = $(shell $(PYTHON) -c 'import torch; print(torch.__path__[0])')/include/ATen/dlpack.h
$(TORCH_LIBRARY): examples/torch/gelu.cu examples/kernels/gelu.cu $(HEADERS) $(LIBCUBE)
	$(STEP) $(COMPILE_KERNEL) $(if $(NVCC),-Xcompiler) -fPIC -include '$(TORCH_DLPACK)' -c $< -o $@.o && \
	    $(LINK_KERNELS) -shared $@.o $(LIBCUBE) $(SYSTEM_LIBS) -o $@

$(BUILD)/examples/cublas/layer: %: %.o $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ -lcublas -Xlinker -rpath=$(CUDA_LIBDIR) $(SYSTEM_LIBS) -o $@

$(BUILD)/examples/cutile/launch: examples/cutile/launch.c $(HEADERS) $(LIBCUBE)
	$(STEP) $(CC) $(CFLAGS) $(AS_C) $< -x none $(LIBCUBE) $(CUDA_LIBS) $(SYSTEM_LIBS) -o $@

examples: $(BUILD)/examples/cutile/launch $(if $(CUBLAS),$(BUILD)/examples/cublas/layer)

.PHONY: run-torch run-cutile
run-torch: $(TORCH_LIBRARY)
	@$(PYTHON) examples/torch/example.py $<

run-cutile: $(BUILD)/examples/cutile/launch
	@$(PYTHON) examples/cutile/export.py $(<D) $(if $(GPU_PRESENT),sm_$(subst .,,$(GPU_PRESENT)))
	@$< $(<D)
