# make test-signature  the tests of signatures, plain and under ASan and UBSan, and of cube demangle
# make fuzz            the reader of symbols under libFuzzer, for FUZZ_SECONDS

SIGNATURE_TESTS := $(filter-out %/fuzz.c,$(wildcard tests/signature/*.c))
SIGNATURE_PARTS := $(wildcard tests/signature/*.h) $(HEADERS) $(SETTINGS)
SIGNATURE_SUITES := $(BUILD)/tests/signature/plain $(BUILD)/tests/signature/sanitized

$(BUILD)/tests/signature/plain: $(NO_CUDA)
$(BUILD)/tests/signature/sanitized: $(SANITIZED)
$(SIGNATURE_SUITES): $(SIGNATURE_TESTS) $(SIGNATURE_PARTS) | $(CHECK_READY)
	$(STEP) $(CC) $(if $(filter sanitized,$(@F)),$(SANITIZE),$(CFLAGS)) -O0 $(AS_C) $(CHECK_FLAGS) \
	    $(SIGNATURE_TESTS) -x none $(filter %.a,$^) $(CHECK_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: fuzz
test-build: $(SIGNATURE_SUITES)
test-signature: $(SIGNATURE_SUITES) $(BUILD)/bin/cube
	$(call run_step,$(foreach each,$(SIGNATURE_SUITES),$(each) tests/signature/cases &&) \
	    tests/signature/demangle.sh $(BUILD)/bin/cube)

FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 120
FUZZ_CC = $(or $(CLANG),$(error make fuzz needs clang)) $(SANITIZE)
$(eval $(call library,$(FUZZ),$$(FUZZ_CC) -fsanitize=fuzzer-no-link,$(WITHOUT_CUDA)))

$(FUZZ)/demangle: tests/signature/fuzz.c tests/signature/properties.c $(SIGNATURE_PARTS) $(FUZZ)/libcube.a
	$(STEP) $(FUZZ_CC) -fsanitize=fuzzer $(AS_C) $(filter %.c,$^) -x none $(filter %.a,$^) $(SYSTEM_LIBS) -o $@

# The corpus starts as the symbols of the kept cases, and grows from run to run.
fuzz: $(FUZZ)/demangle
	@mkdir -p $(FUZZ)/corpus
	@awk -F '\t' '{ file = "$(FUZZ)/corpus/case-" NR; printf "%s", $$1 >file; close(file) }' tests/signature/cases/*.tsv
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=10 -verbosity=0 -print_final_stats=1 \
	    -dict=tests/signature/fuzz.dict -artifact_prefix=$(FUZZ)/ $(FUZZ)/corpus
