# The kernel library: libcube-kernels for the GPU and the CPU, and libcube-kernels-sim.

KERNEL_SOURCES := $(call find,kernels,%.cu %.c)

# nvcc compiles a file once for each architecture of PTX, and by default there are two. Hopper's
# kernels need only its own. These files use nothing newer than Ampere, and their code for Hopper is
# as fast from Ampere's PTX.
AMPERE_KERNELS := attention/decode attention/decode_cpu copy/tiles matmul/gemv matmul/gemv_cpu matmul/join \
    norm/cpu reduce/tile_per_cube reduce/tiles scan/chained
ifeq ($(origin KERNEL_ARCH) $(CUDA_ARCH)$(GPU_PRESENT),undefined sm_90a)
$(BUILD)/lib/libcube-kernels.objects/%hopper.cu.o: KERNEL_ARCH = $(ARCH_FLAGS)
$(AMPERE_KERNELS:%=$(BUILD)/lib/libcube-kernels.objects/%.cu.o): \
    KERNEL_ARCH = $(addprefix -gencode=arch=compute_80$(COMMA)code=,sm_90 compute_80)
endif

# For the GPU that is present; else for Hopper, with PTX that the driver builds for any other from Ampere on.
KERNEL_ARCH ?= $(ARCH_FLAGS) $(if $(GPU_PRESENT),,-gencode=arch=compute_80$(COMMA)code=compute_80)

ifneq ($(NVCC),)
# gcc preprocesses twice as fast if it forgets which macro each token came from. But the headers'
# macros then draw warnings, so those are left to a build with WERROR.
UNTRACKED := $(if $(WERROR),,$(shell $(NVCC) --dryrun -E none.cu 2>&1 | grep -q ' gcc ' && \
    echo -w -Xcompiler -ftrack-macro-expansion=0))
# See kernels/norm/tiles.h.
MOST_RESIDENT = $(if $(filter-out -gencode %sm_90a %sm_90 %code=compute_80,$(KERNEL_ARCH)),,-DCUBE_LIBRARY_MOST_RESIDENT=32)
COMPILE_LIBRARY_KERNEL = $(NVCC) $(NVCC_FLAGS) $(KERNEL_ARCH) $(UNTRACKED) $(MOST_RESIDENT) \
    -Xcompiler -fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics
else
COMPILE_LIBRARY_KERNEL = $(CC) $(CFLAGS) $(AS_C) -fPIC -fvisibility=hidden
endif

# $(call kernel_library,path without .a,compile a .cu,compile a .c)
define kernel_library
$(1).objects/%.cu.o: kernels/%.cu $$(SETTINGS)
	$$(STEP) $$(CCACHE) $(2) $$(DEPEND) -c $$< -o $$@

$(1).objects/%.c.o: kernels/%.c $$(SETTINGS)
	$$(STEP) $$(CCACHE) $(3) $$(DEPEND) $$(AS_C) -fPIC -fvisibility=hidden -c $$< -o $$@

$(1).a: $$(KERNEL_SOURCES:kernels/%=$(1).objects/%.o)
	$$(STEP) rm -f $$@ && $$(AR) qcs $$@ $$^
endef

# ptxas says that it has slowed a Hopper kernel only in passing, so with WERROR its words are errors.
ifneq ($(and $(NVCC),$(WERROR)),)
$(BUILD)/lib/libcube-kernels.objects/%hopper.cu.o: kernels/%hopper.cu $(SETTINGS)
	$(STEP) $(CCACHE) $(COMPILE_LIBRARY_KERNEL) $(DEPEND) -Xptxas -warn-spills -c $< -o $@ 2>$@.log; status=$$?; \
	    cat $@.log; ! grep -q '^ptxas' $@.log && exit $$status
endif

KERNELS := $(BUILD)/lib/libcube-kernels.a
SIM_KERNELS := $(BUILD)/lib/libcube-kernels-sim.a
SIM_FLAGS = $(CFLAGS) -O1 -DCUBE_SIM
$(eval $(call kernel_library,$(KERNELS:.a=),$$(COMPILE_LIBRARY_KERNEL),$(CC) $(CFLAGS) \
    $(if $(findstring 90a,$(KERNEL_ARCH)),,-DCUBE_LIBRARY_WITHOUT_SM90A)))
$(eval $(call kernel_library,$(SIM_KERNELS:.a=),$(CC) $$(SIM_FLAGS) $$(AS_C) -fPIC -fvisibility=hidden,$(CC) $$(SIM_FLAGS)))

$(KERNELS:.a=.so) $(SIM_KERNELS:.a=.so): %.so: %.a $(BUILD)/lib/libcube.so
	$(STEP) $(call link_shared,-L$(@D) -lcube)
