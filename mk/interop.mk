# The examples that meet other software: GPT-2, PyTorch, cuBLAS and cuTile.

PYTHON ?= python3
MODEL ?= openai-community/gpt2
TOKENS ?= 32
PROMPT ?= The simplest way to make a program faster is

GPT2 := $(BUILD)/examples/gpt2/gpt2
TORCH_LIBRARY := $(BUILD)/examples/torch/libgelu.so

$(BUILD)/examples/gpt2/%.c.o: examples/gpt2/%.c $(SETTINGS)
	$(STEP) $(CCACHE) $(CC) $(CFLAGS) $(DEPEND) $(AS_C) -c $< -o $@

$(GPT2): $(patsubst %,$(BUILD)/%.o,$(wildcard examples/gpt2/*.c)) $(BUILD)/examples/gpt2/embed.o \
    $(KERNELS) $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(SYSTEM_LIBS) -o $@

# PyTorch carries a dlpack.h, which serves where the system has none.
TORCH_DLPACK = $(shell $(PYTHON) -c 'import torch; print(torch.__path__[0])')/include/ATen/dlpack.h
$(TORCH_LIBRARY): examples/torch/gelu.cu examples/kernels/gelu.cu $(HEADERS) $(LIBCUBE)
	$(STEP) $(COMPILE_KERNEL) $(if $(NVCC),-Xcompiler) -fPIC -include '$(TORCH_DLPACK)' -c $< -o $@.o && \
	    $(LINK_KERNELS) -shared $@.o $(LIBCUBE) $(SYSTEM_LIBS) -o $@

$(BUILD)/examples/cublas/layer: %: %.o $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ -lcublas -Xlinker -rpath=$(CUDA_LIBDIR) $(SYSTEM_LIBS) -o $@

$(BUILD)/examples/cutile/launch: examples/cutile/launch.c $(HEADERS) $(LIBCUBE)
	$(STEP) $(CC) $(CFLAGS) $(AS_C) $< -x none $(LIBCUBE) $(CUDA_LIBS) $(SYSTEM_LIBS) -o $@

examples: $(GPT2) $(BUILD)/examples/cutile/launch $(if $(CUBLAS),$(BUILD)/examples/cublas/layer)

.PHONY: run-gpt2 compare-gpt2 run-torch run-cutile
run-gpt2: export GPT2_PROMPT := $(value PROMPT)
run-gpt2: $(GPT2)
	@words=$$($(PYTHON) -B examples/gpt2/prepare.py --model '$(MODEL)' --cache $(<D) -- "$$GPT2_PROMPT") && \
	    $< -n '$(TOKENS)' $(DTYPE:%=-t %) $$words

compare-gpt2: $(GPT2)
	@$(PYTHON) -B examples/gpt2/compare.py $< --model '$(MODEL)'

run-torch: $(TORCH_LIBRARY)
	@$(PYTHON) examples/torch/example.py $<

run-cutile: $(BUILD)/examples/cutile/launch
	@$(PYTHON) examples/cutile/export.py $(<D) $(if $(GPU_PRESENT),sm_$(subst .,,$(GPU_PRESENT)))
	@$< $(<D)
