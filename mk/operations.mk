# make bench ONLY=operations   each vector and tile operation on the CPU, as each compiler builds it

OPERATIONS := $(BUILD)/bench/operations

# $(call operations,name,compile a .cu,compile a .c)
define operations
$$(OPERATIONS)/$(1)/%.cu.o: bench/operations/%.cu $$(SETTINGS)
	$$(STEP) $$(CCACHE) $(2) $$(DEPEND) -c $$< -o $$@

$$(OPERATIONS)/$(1)/%.c.o: bench/operations/%.c $$(SETTINGS)
	$$(STEP) $$(CCACHE) $(3) $$(CFLAGS) $$(DEPEND) -D_GNU_SOURCE $$(AS_C) -c $$< -o $$@

$$(OPERATIONS)/$(1)/table: $$(patsubst bench/operations/%,$$(OPERATIONS)/$(1)/%.o,$$(wildcard bench/operations/*.c*)) \
    $$(BUILD)/bench/common.c.o $$(LIBCUBE)
	$$(STEP) $$(LINK_KERNELS) $$^ $$(SYSTEM_LIBS) -o $$@

OPERATION_TABLES += $$(OPERATIONS)/$(1)/table
endef
$(eval $(call operations,cc,$(CC) $$(CFLAGS) $$(AS_C),$(CC)))
$(if $(CLANG),$(eval $(call operations,clang,$(CLANG) $$(CFLAGS) $$(AS_C),$(CLANG))))
$(if $(NVCC),$(eval $(call operations,nvcc,$$(COMPILE_KERNEL),$(CC))))
