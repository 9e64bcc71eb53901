# make lint checks; make format rewrites.

SOURCE_FOLDERS := include src kernels python examples bench tests
C_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.[ch]' -o -name '*.cu')
PYTHON_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.py')
SCRIPTS := .ci/run $(shell find mk $(SOURCE_FOLDERS) -name '*.sh')

# clang-tidy reads kernels as C. It leaves out files that are wrong on purpose or need nvcc, and
# sees the examples' kernels where they are included.
TIDY_FILES := $(filter-out %.h tests/compile_fail/% bench/gpu/% examples/kernels/% $(COMM_UNREADABLE) \
    $(if $(CUBLAS),,examples/cublas/%) $(if $(NVCC),,$(CUDA_SOURCES) $(STAND_IN_TESTS)),$(C_FILES))
TIDY_STAMPS := $(TIDY_FILES:%=$(BUILD)/lint/%.ok)

# Path analysis takes minutes on kernels once their macros are expanded, so it is for src/ alone.
# Its search of a function stops at 25,000 states, which takes a quarter of the default's time.
# Of a generic file it reads the first instance.
$(BUILD)/lint/%.ok: % $(filter %.h,$(C_FILES)) .clang-tidy | $(CHECK_READY)
	$(STEP) clang-tidy --quiet $(if $(filter src/% kernels/%.c,$<),,--checks='-clang-analyzer-*') $< -- \
	    -D_GNU_SOURCE -DCUBE__ONE_INSTANCE -Xclang -analyzer-config -Xclang max-nodes=25000 \
	    $(AS_C) $(CHECK_FLAGS) $(COMM_TEST_FLAGS) \
	    >$@.log 2>&1 || { cat $@.log; exit 1; }; touch $@

# Users see the headers as system headers, which hides warnings. Here they are not hidden.
$(BUILD)/lint/headers.ok: $(HEADERS) .clang-tidy
	$(STEP) $(CC) -DCUBE__LINT $(AS_C) -Wconversion -Werror -O2 -fsyntax-only include/cube/cube.h && \
	    clang-tidy --quiet include/cube/cube.h -- -DCUBE__LINT $(AS_C) >$@.log 2>&1 || \
	    { cat $@.log; exit 1; }; touch $@

.PHONY: lint format
lint: $(TIDY_STAMPS) $(BUILD)/lint/headers.ok
	@clang-format --dry-run --Werror $(filter-out tests/compile_fail/%,$(C_FILES))
	@CC='$(CC)' tests/layout.sh
	@shellcheck -x $(SCRIPTS)
	@ruff check -q --no-cache $(PYTHON_FILES) && ruff format -q --no-cache --check $(PYTHON_FILES)
	@mypy --cache-dir=$(BUILD)/lint/mypy --no-error-summary $(filter-out tests/%,$(PYTHON_FILES))

format:
	@ruff format -q --no-cache $(PYTHON_FILES)
	@clang-format -i $(filter-out tests/compile_fail/%,$(C_FILES))
