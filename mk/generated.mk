# Random kernels. Each seed has a folder with their source, and a program from each compiler.
#
# make test-generated SEEDS="7 8"    compares the programs' results
# make generated-build SEEDS="7 8"   only builds them; tests/generated/compare.sh runs them anywhere

SEEDS ?= 1
MANY_SEEDS ?= $(shell seq 2 25)
GENERATED := $(BUILD)/tests/generated
GENERATED_FLAGS = -Itests/generated $(DEPEND)
BUILDERS := cc sim $(if $(CLANG),clang) $(if $(NVCC),nvcc)
programs_for = $(foreach seed,$(1),$(BUILDERS:%=$(GENERATED)/$(seed)/%))

$(GENERATED)/generate: $(wildcard tests/generated/generator/*) $(SETTINGS)
	$(STEP) $(CC) $(CFLAGS) -std=c11 $(WARNINGS) $(filter %.c,$^) -o $@

$(GENERATED)/driver.o: tests/generated/driver.c $(SETTINGS)
	$(STEP) $(CC) $(CFLAGS) $(AS_C) $(DEPEND) -c $< -o $@

$(GENERATED)/%/kernels.cu: $(GENERATED)/generate
	$(STEP) $< $* >$@

# $(call builder,name,compile,library). Random code draws warnings, such as of comparing a value with itself.
define builder
$$(GENERATED)/%/$(1).o: $$(GENERATED)/%/kernels.cu
	$$(STEP) $$(CCACHE) $(2) -w $$(GENERATED_FLAGS) -c $$< -o $$@

$$(GENERATED)/%/$(1): $$(GENERATED)/%/$(1).o $$(GENERATED)/driver.o $(3)
	$$(STEP) $(if $(filter nvcc,$(1)),$$(LINK_KERNELS),$(CC) $$(CFLAGS)) $$^ $$(SYSTEM_LIBS) -o $$@
endef
$(eval $(call builder,cc,$(CC) $$(CFLAGS) $$(AS_C),$(NO_CUDA)))
$(eval $(call builder,sim,$(CC) $$(SIM_FLAGS) $$(AS_C),$(NO_CUDA)))
$(eval $(call builder,clang,$(CLANG) $$(CFLAGS) $$(AS_C),$(NO_CUDA)))
$(eval $(call builder,nvcc,$$(COMPILE_KERNEL) -DCUBE_ONE_CPU_TARGET,$(LIBCUBE)))

.PHONY: generated-build test-many-generated
generated-build: $(call programs_for,$(SEEDS))
test-build: generated-build

test-generated: generated-build
	$(call run_step,tests/generated/compare.sh $(SEEDS:%=$(GENERATED)/%))

test-many-generated: $(call programs_for,$(MANY_SEEDS))
	@tests/generated/compare.sh $(MANY_SEEDS:%=$(GENERATED)/%)

test-slow: $(if $(ONLY),,test-many-generated)
