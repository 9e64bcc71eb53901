# The benchmarks.

# bench/gpu holds the rows whose peers need CUDA. OpenMP is for the CPU rows' peers.
BENCH_SOURCES := $(filter-out $(if $(CUBLAS),,bench/gpu/matmul.cu), \
    $(wildcard bench/*.c bench/*.cu $(if $(NVCC),bench/gpu/*.cu)))
BENCH_LIBS := $(if $(CUBLAS),-lcublas -lcublasLt -Xlinker -rpath=$(CUDA_LIBDIR)) -ldl $(SYSTEM_LIBS)
BENCH_PARTS := $(wildcard bench/*.h bench/gpu/*.h) $(EXAMPLE_PARTS) $(HEADERS) $(SETTINGS)

$(BUILD)/bench/%.c.o: bench/%.c $(BENCH_PARTS)
	$(STEP) $(CC) $(CFLAGS) -D_GNU_SOURCE -fopenmp $(AS_C) -c $< -o $@

$(BUILD)/bench/%.cu.o: bench/%.cu $(BENCH_PARTS)
	$(STEP) $(COMPILE_KERNEL) -c $< -o $@

$(BUILD)/bench/bench: $(BENCH_SOURCES:%=$(BUILD)/%.o) $(KERNELS) $(LIBCUBE)
	$(STEP) $(LINK_KERNELS) $^ $(if $(NVCC),-Xcompiler) -fopenmp $(BENCH_LIBS) -o $@

# The simulator's cost is a program of its own, since its kernels are built another way.
$(BUILD)/bench/simulator: bench/sim/cost.cu $(HEADERS) $(LIBCUBE)
	$(STEP) $(CC) $(CFLAGS) -D_GNU_SOURCE -DCUBE_SIM $(AS_C) $< -x none $(LIBCUBE) $(CUDA_LIBS) \
	    $(SYSTEM_LIBS) -o $@

.PHONY: bench chart
bench: $(BUILD)/bench/bench $(BUILD)/bench/simulator $(KERNELS:.a=.so)
	@CUBE_LIBRARIES='$(BUILD)/lib' NVCC='$(NVCC)' $< $(ONLY)

# The output of a whole run goes through a file, so that a run which fails leaves the chart as it was.
chart:
	@mkdir -p $(BUILD)
	@$(MAKE) --no-print-directory bench ONLY= >$(BUILD)/bench.txt
	@awk -f bench/chart.awk $(BUILD)/bench.txt >$(BUILD)/performance.svg && mv $(BUILD)/performance.svg docs
