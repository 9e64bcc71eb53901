# make test-compat  programs, examples and files of each release, against today's cube

COMPAT_PARTS := $(LIBRARIES:%=$(BUILD)/lib/%.so) $(BUILD)/bin/cube $(GPT2)

.PHONY: test-compat
test-build: $(COMPAT_PARTS)
test-compat: $(COMPAT_PARTS)
	$(call run_step,BUILD='$(BUILD)' CC='$(CC)' CCACHE='$(CCACHE)' NVCC='$(NVCC)' ARCH_FLAGS='$(ARCH_FLAGS)' \
	    HAS_MPI='$(HAS_MPI)' PEER_FLAGS='$(MPI_FLAGS) $(addprefix -isystem ,$(CUDA_INCLUDE))' tests/compat/run.sh)
