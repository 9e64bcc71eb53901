# make test-emulated   under qemu-user: Arm64's instructions, and that portable x86-64 code has no AVX

ARM_CC ?= aarch64-linux-gnu-gcc
ARM_CHECK := $(shell $(ARM_CC) -print-file-name=libcheck.a 2>/dev/null | grep ^/)
EMULATED_TESTS := $(addprefix tests/runtime/,collective.cu examples.cu quantised.cu numbers/vector_casts.cu \
    tile/access.cu tile/mma.cu tile/stream_types.cu)
ARM_FLAGS = $(CFLAGS) -DTYPE_SHARE=2

$(eval $(call library,$(BUILD)/tests/arm64,$(ARM_CC) $$(CFLAGS),$(WITHOUT_CUDA)))
$(eval $(call c_suite,arm64,$(ARM_CC) $$(ARM_FLAGS),$(BUILD)/tests/arm64/libcube.a,$(EMULATED_TESTS)))
$(eval $(call c_suite,arm64-dot,$(ARM_CC) $$(ARM_FLAGS) -march=armv8.2-a+dotprod,$(BUILD)/tests/arm64/libcube.a,tests/runtime/quantised.cu))
$(call suite_of,arm64 arm64-dot): CHECK_LIBS := -static -lcheck -lsubunit
$(BUILD)/tests/arm64/% $(BUILD)/tests/arm64-dot/%: AR := $(ARM_CC)-ar
$(BUILD)/tests/arm64/rationed.a: OBJCOPY := $(shell $(ARM_CC) -print-prog-name=objcopy 2>/dev/null)

# $(call emulate,emulator and CPU,ONLY,suites)
emulate = EMULATOR='$(1)' ONLY='$(2)' BACKENDS=cpu tests/table.sh $(3)
CAN_EMULATE := $(and $(ARM_CHECK),$(shell command -v qemu-aarch64),$(filter x86_64%,$(shell $(CC) -dumpmachine)))

test-emulated: $(if $(CAN_EMULATE),$(call suite_of,arm64 arm64-dot main) $(if $(CLANG),$(call suite_of,clang)))
	$(call run_step,$(if $^,$(call emulate,qemu-aarch64 -cpu neoverse-n1,,$(wordlist 1,2,$^)) && \
	    TYPES=i8 $(call emulate,qemu-aarch64 -cpu cortex-a53,mma,$<) && \
	    $(call emulate,qemu-x86_64 -cpu Nehalem,quantised,$(wordlist 3,4,$^)),echo '0 passed$(COMMA) 0 failed$(COMMA) 1 skipped'))
