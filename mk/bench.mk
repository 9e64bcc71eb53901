# make bench    every benchmark, or those that ONLY=name matches; ONLY=sweep or cpu-sweep draws shapes from SEED
# make figures  writes the docs' tables and chart from BENCH_OUTPUT, a whole run's output; needs no GPU
# make chart    runs every benchmark into BENCH_OUTPUT, and then makes the figures

BENCH_OUTPUT ?= $(BUILD)/bench.txt

TILE_EXAMPLES := $(basename $(notdir $(wildcard bench/tiles/*.cu)))

# bench/gpu holds the rows whose peers need CUDA. OpenMP is for the CPU rows' peers.
BENCH_SOURCES := $(filter-out $(if $(CUBLAS),,bench/gpu/blas.cu bench/gpu/matmul.c), \
    $(wildcard bench/*.c bench/*.cu bench/tiles/*.cu $(if $(NVCC),bench/gpu/*.c bench/gpu/*.cu)))
BENCH_LIBS := $(if $(CUBLAS),-lcublas -lcublasLt -Xlinker -rpath=$(CUDA_LIBDIR)) -ldl $(SYSTEM_LIBS)

$(BUILD)/bench/%.c.o: bench/%.c $(SETTINGS)
	$(STEP) $(CCACHE) $(CC) $(CFLAGS) $(DEPEND) -D_GNU_SOURCE -fopenmp $(AS_C) -c $< -o $@

$(BUILD)/bench/%.cu.o: bench/%.cu $(SETTINGS)
	$(STEP) $(CCACHE) $(COMPILE_KERNEL) $(DEPEND) $(if $(NVCC),-Xcompiler) -fPIC -c $< -o $@

$(BUILD)/bench/bench: $(BENCH_SOURCES:%=$(BUILD)/%.o) $(KERNELS) $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(if $(NVCC),-Xcompiler) -fopenmp $(BENCH_LIBS) -o $@

# For bench/peers, which times the tile examples beside Triton's.
$(BUILD)/bench/libtile-examples.so: $(TILE_EXAMPLES:%=$(BUILD)/bench/tiles/%.cu.o) $(BUILD)/lib/libcube.so
	$(STEP) $(LINK_KERNELS) -shared $(filter %.o,$^) -L$(BUILD)/lib -lcube $(SYSTEM_LIBS) -o $@

# The simulator's cost is a program of its own, since its kernels are built another way.
$(BUILD)/bench/simulator: bench/sim/cost.cu $(HEADERS) $(LIBCUBE)
	$(STEP) $(CC) $(CFLAGS) -D_GNU_SOURCE -DCUBE_SIM $(AS_C) $< -x none $(LIBCUBE) $(CUDA_LIBS) \
	    $(SYSTEM_LIBS) -o $@

$(BUILD)/bench/opencl/bench: $(patsubst %,$(BUILD)/%.o,$(wildcard bench/opencl/*.c)) $(KERNELS) $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(SYSTEM_LIBS) -o $@

RUN_BENCH = BUILD='$(BUILD)' NVCC='$(NVCC)' PYTHON='$(PYTHON)' $(BUILD)/bench/bench

.PHONY: bench-build bench figures chart
bench-build: $(addprefix $(BUILD)/bench/,bench simulator opencl/bench libtile-examples.so) $(KERNELS:.a=.so) $(PACKAGE_READY) \
    $(GPT2) $(LLAMA)

ifeq ($(ONLY),sweep)
bench: $(PACKAGE_READY) $(KERNELS:.a=.so)
	@SEED='$(SEED)' $(PYTHON) -B bench/peers/run.py '$(BUILD)' gpu_sweep
else ifeq ($(ONLY),cpu-sweep)
bench: $(PACKAGE_READY) $(KERNELS:.a=.so) $(BUILD)/bench/libtile-examples.so
	@SEED='$(SEED)' $(PYTHON) -B bench/peers/run.py '$(BUILD)' cpu_sweep
else ifeq ($(ONLY),run-time)
bench: $(PACKAGE_READY)
	@$(PYTHON) -B bench/peers/run.py '$(BUILD)' compiling
else ifeq ($(ONLY),opencl)
bench: $(BUILD)/bench/opencl/bench
	@$<
else ifeq ($(ONLY),operations)
bench: $(OPERATION_TABLES)
	@$(foreach table,$^,$(table) $(notdir $(table:/table=)) &&) true
else
bench: bench-build
	@$(RUN_BENCH) $(ONLY)
endif

figures:
	@$(PYTHON) -B bench/report/render.py '$(BENCH_OUTPUT)'

# tee hides a failure, but the output of such a run lacks its last line, and so is refused.
chart: bench-build
	@$(RUN_BENCH) | tee '$(BENCH_OUTPUT)'
	@$(SUBMAKE) --no-print-directory figures
