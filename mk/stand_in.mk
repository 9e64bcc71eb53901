# make test-stand-in  the CUDA backend against a stand-in for CUDA; it needs the toolkit and no GPU

STAND_IN_TESTS := $(wildcard tests/runtime/stand_in/*.c)
STAND_IN_SUITE := $(if $(NVCC),$(call suite_of,stand-in))
STAND_IN_LINK := $(CC) $(CFLAGS) -Wl,--allow-multiple-definition,--wrap=dlopen,--wrap=dlsym

$(eval $(call suite,stand-in,,$(CC) $(CFLAGS) $(addprefix -isystem ,$(CUDA_INCLUDE)),$$(STAND_IN_LINK),$(LIBCUBE),$(STAND_IN_TESTS)))
$(call suite_of,stand-in): private SYSTEM_LIBS += $(CUDA_LIBS)

.PHONY: test-stand-in
test-build: $(STAND_IN_SUITE)
test-stand-in: $(STAND_IN_SUITE)
	$(call run_step,$(if $^,$(NARROW) BACKENDS=cuda tests/table.sh $^,echo '0 passed$(COMMA) 0 failed$(COMMA) 1 skipped'))
