# The examples that run whole models: GPT-2, its trainer, and Llama. docs/models.md has the variables.

PYTHON ?= python3
PROMPT ?= The simplest way to make a program faster is
TEXT ?= docs/tutorial.md
CHECKPOINT ?= $(BUILD)/examples/train/checkpoint.bin

GPT2 := $(BUILD)/examples/gpt2/gpt2
TRAIN := $(BUILD)/examples/train/train
LLAMA := $(BUILD)/examples/llama/llama

$(BUILD)/examples/%.c.o: examples/%.c $(SETTINGS)
	$(STEP) $(CCACHE) $(CC) $(CFLAGS) $(DEPEND) $(AS_C) -c $< -o $@

objects_in = $(patsubst %,$(BUILD)/%.o,$(patsubst %.cu,%,$(wildcard examples/$(1)/*.c examples/$(1)/*.cu)))
$(GPT2): $(call objects_in,gpt2)
$(TRAIN): $(call objects_in,train) $(addprefix $(BUILD)/examples/gpt2/,weights.c.o embed.o)
$(LLAMA): $(call objects_in,llama)
$(GPT2) $(TRAIN) $(LLAMA): $(KERNELS) $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $(filter %.o,$^) $(KERNELS) $(LIBCUBE) $(SYSTEM_LIBS) -o $@

examples: $(GPT2) $(TRAIN) $(LLAMA)

# Users' text reaches a command through the environment, so that it stays text.
MODEL_RUNS := run-gpt2 compare-gpt2 run-train compare-train run-llama compare-llama
.PHONY: $(MODEL_RUNS)
$(MODEL_RUNS): export GIVEN_PROMPT := $(value PROMPT)
$(MODEL_RUNS): export GIVEN_MODEL := $(value MODEL)
$(MODEL_RUNS): export GIVEN_TEXT := $(value TEXT)
$(MODEL_RUNS): export GIVEN_CHECKPOINT := $(if $(filter file,$(origin CHECKPOINT)),$(CHECKPOINT),$(value CHECKPOINT))
$(MODEL_RUNS): export GIVEN_WEIGHTS := $(value WEIGHTS)
unexport PROMPT MODEL TEXT CHECKPOINT WEIGHTS
WITH_MODEL = $${GIVEN_MODEL:+--model "$$GIVEN_MODEL"}
PREPARE = $(PYTHON) -B examples/gpt2/prepare.py $(WITH_MODEL) --cache $(dir $(GPT2))

run-gpt2: $(GPT2)
	@words=$$($(PREPARE) -- "$$GIVEN_PROMPT") && \
	    $< -n '$(or $(TOKENS),32)' $(DTYPE:%=-t %) -- "$${GIVEN_WEIGHTS:-$${words%% *}}" $${words#* }

compare-gpt2: $(GPT2)
	@$(PYTHON) -B examples/gpt2/compare.py $< $(WITH_MODEL)

run-train: $(TRAIN)
	@words=$$($(PREPARE) --text -- "$$GIVEN_TEXT") && \
	    $< $(STEPS:%=-n %) $(BATCH:%=-b %) $(LENGTH:%=-l %) $(RATE:%=-r %) $(DTYPE:%=-t %) \
	    -- "$${GIVEN_WEIGHTS:-$${words%% *}}" $${words#* } "$$GIVEN_CHECKPOINT"

compare-train: $(TRAIN)
	@PYTHONPATH=examples/gpt2 $(PYTHON) -B examples/train/beside_pytorch.py $< $(WITH_MODEL) $(BATCH:%=--batch %) $(LENGTH:%=--length %)

run-llama: $(LLAMA)
	@$(PYTHON) -B examples/llama/answer.py $(WITH_MODEL) $(DTYPE:%=--type %) $(TOKENS:%=--tokens %) \
	    $(TEMPERATURE:%=--temperature %) $(SEED:%=--seed %) $(if $(filter-out 0,$(RAW)),--raw) -- $< "$$GIVEN_PROMPT"

compare-llama: $(LLAMA) $(PACKAGE_READY) $(KERNELS:.a=.so)
	@$(WITH_PACKAGE) $(PYTHON) -B examples/llama/beside_llama_cpp.py $< $(WITH_MODEL)

# The GGUF reader under the sanitizers, with seeded changes to a file, and under libFuzzer.
GGUF_FUZZ := tests/programs/gguf_fuzz.c examples/llama/gguf.c examples/llama/weights.c
$(BUILD)/tests/gguf-changes: $(GGUF_FUZZ) $(wildcard examples/llama/*.h) $(BUILD)/tests/sanitized/libcube.a
	$(STEP) $(CC) $(SANITIZE) $(AS_C) $(GGUF_FUZZ) -x none $(SANITIZED) $(SYSTEM_LIBS) -o $@

$(BUILD)/fuzz/gguf: $(GGUF_FUZZ) $(wildcard examples/llama/*.h) $(BUILD)/fuzz/libcube.a
	$(STEP) $(CLANG) $(SANITIZE) -fsanitize=fuzzer -DWITH_LIBFUZZER $(AS_C) $(GGUF_FUZZ) -x none $(FUZZ)/libcube.a \
	    $(SYSTEM_LIBS) -o $@

.PHONY: fuzz-gguf
fuzz-gguf: $(BUILD)/fuzz/gguf
	@install -D -m 644 -t $<-corpus tests/data/llama-q4_k_m.gguf
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 -artifact_prefix=$<- $<-corpus
