# libcube-comm, its example and its tests, where MPI is found. `make MPICC=` leaves them out.

MPICC ?= mpicc
MPIRUN ?= mpirun

# $(call has_header,name,flags)
has_header = $(shell $(CC) $(2) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo found)

MPI_PLAN := $(if $(MPICC),$(shell $(MPICC) -show 2>/dev/null || \
    for name in mpi-c ompi-c mpich; do pkg-config --cflags --libs $$name 2>/dev/null && break; done))
MPI_INCLUDE := $(patsubst -I%,%,$(filter -I%,$(MPI_PLAN)))
MPI_FLAGS := $(addprefix -isystem ,$(MPI_INCLUDE))
MPI_LIBS := $(filter -L% -l%,$(MPI_PLAN))
MPI_RPATH := $(patsubst -L%,-Xlinker -rpath=%,$(filter -L%,$(MPI_PLAN)))
HAS_MPI := $(and $(MPI_LIBS),$(call has_header,mpi.h,$(MPI_FLAGS)))

NCCL_FLAGS := $(addprefix -isystem ,$(NCCL_HOME:%=%/include) $(CUDA_INCLUDE))
HAS_NCCL := $(and $(HAS_MPI),$(NVCC),$(call has_header,nccl.h,$(NCCL_FLAGS)))

COMM := $(BUILD)/lib/libcube-comm.a
COMM_SOURCES := $(filter-out src/comm/$(if $(HAS_NCCL),no_nccl,nccl).c,$(wildcard src/comm/*.c))
COMM_LIBS := $(MPI_LIBS) $(MPI_RPATH) $(CUDA_LIBS) $(SYSTEM_LIBS)
COMM_EXAMPLE := $(if $(HAS_MPI),$(BUILD)/examples/comm-matmul)
COMM_SUITE := $(if $(HAS_MPI),$(BUILD)/tests/comm/suite)
COMM_TESTS := $(filter-out $(if $(HAS_NCCL),,%/stand_in.c),$(wildcard tests/comm/*.c tests/comm/*.cu))
COMM_TEST_FLAGS := $(MPI_FLAGS) $(NCCL_FLAGS) -DHAS_NCCL=$(if $(HAS_NCCL),1,0)

# The calls of libcube-comm that tests/comm/stand_in.c takes over.
STOOD_IN := $(if $(HAS_NCCL),cube_info cube__enter_device cube__leave_device dlopen dlsym)

# What clang-tidy cannot read without the headers.
COMM_UNREADABLE := $(if $(HAS_MPI),$(if $(HAS_NCCL),,src/comm/nccl.c tests/comm/stand_in.c),src/comm/% tests/comm/% examples/comm/%)

.PHONY: comm test-comm test-comm-example
ifneq ($(HAS_MPI),)
LIBRARIES += libcube-comm
COMM_SETTINGS := $(BUILD)/comm-settings
COMM_SETTINGS_NOW := $(MPI_FLAGS) $(MPI_LIBS) $(NCCL_FLAGS) $(HAS_NCCL)
$(call remember,$(COMM_SETTINGS),COMM_SETTINGS_NOW)

comm: $(COMM) $(COMM:.a=.so)
examples: $(COMM_EXAMPLE)

$(COMM:.a=.objects)/%.o: src/comm/%.c $(SETTINGS) $(COMM_SETTINGS)
	$(STEP) $(CCACHE) $(CC) $(CFLAGS) $(DEPEND) $(NCCL_FLAGS) $(LIBRARY_FLAGS) $(MPI_FLAGS) -c $< -o $@

$(COMM): $(COMM_SOURCES:src/comm/%.c=$(COMM:.a=.objects)/%.o)
	$(STEP) rm -f $@ && $(AR) qcs $@ $^

$(COMM:.a=.so): $(COMM) $(BUILD)/lib/libcube.so
	$(STEP) $(call link_shared,-L$(@D) -lcube $(MPI_LIBS) $(MPI_RPATH) $(NCCL_HOME:%=-Xlinker -rpath=%/lib))

$(COMM_EXAMPLE): examples/comm/matmul.c $(COMM) $(KERNELS) $(LIBCUBE)
	$(STEP) $(CC) $(CFLAGS) $(LDFLAGS) $(MPI_FLAGS) $(AS_C) $< -x none $(filter %.a,$^) $(COMM_LIBS) -o $@

$(BUILD)/tests/comm/%.c.o: tests/comm/%.c $(SETTINGS) $(COMM_SETTINGS) | $(CHECK_READY)
	$(STEP) $(CCACHE) $(CC) $(CFLAGS) $(DEPEND) $(COMM_TEST_FLAGS) $(CHECK_FLAGS) $(AS_C) -c $< -o $@

$(BUILD)/tests/comm/%.cu.o: tests/comm/%.cu $(SETTINGS)
	$(STEP) $(CCACHE) $(COMPILE_KERNEL) $(DEPEND) -c $< -o $@

$(BUILD)/tests/comm/diverted.a: $(COMM) mk/comm.mk
	$(STEP) objcopy $(foreach name,$(STOOD_IN),--redefine-sym $(name)=stand_in_$(name)) $< $@

$(COMM_SUITE): $(COMM_TESTS:%=$(BUILD)/%.o) $(BUILD)/tests/comm/diverted.a $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(CHECK_LIBS) $(COMM_LIBS) -o $@
else
comm:
	$(error cube-comm needs MPI: install libopenmpi-dev or openmpi-devel, or set MPICC)
endif

test-comm: $(COMM_SUITE)
	$(call run_step,MPIRUN='$(MPIRUN)' RANKS='$(RANKS)' SLOW='$(SLOW)' SHARE_GPU='$(SHARE_GPU)' tests/comm/run.sh suite $^)

test-comm-example: $(COMM_EXAMPLE)
	$(call run_step,MPIRUN='$(MPIRUN)' RANKS='$(RANKS)' tests/comm/run.sh example $^)
