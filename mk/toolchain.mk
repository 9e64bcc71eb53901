# Compilers and flags. `make NVCC=` builds without CUDA even where the toolkit is installed.

BUILD ?= build
CFLAGS ?= -O2
COMMA := ,
VERSION := $(shell sed -n 's/^\#define CUBE_VERSION "\(.*\)"/\1/p' include/cube/status.h)

ifeq ($(filter -j%,$(MAKEFLAGS))$(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

ifeq ($(origin NVCC),undefined)
NVCC := $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
endif
# The GPU backend needs CUDA 12.4.
NVCC_RELEASE := $(if $(NVCC),$(shell $(NVCC) --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p'))
ifneq ($(filter 9.% 10.% 11.% 12.0 12.1 12.2 12.3,$(NVCC_RELEASE)),)
$(warning $(NVCC) is of CUDA $(NVCC_RELEASE), and cube needs 12.4 or later: building for the CPU alone)
override NVCC :=
endif
CLANG := $(shell command -v clang)

# ccache must go by the dependency files: by itself it sees only the headers of nvcc's device pass.
CCACHE ?= $(shell command -v ccache)
export CCACHE_DEPEND := 1

HEADERS := $(shell find include -name '*.h')
WARNINGS := -Wall -Wextra -Wshadow -Wno-psabi $(WERROR)
SYSTEM_LIBS := -lm -lpthread -ldl

# A kernel file is C to the C compiler.
AS_C = -std=gnu11 $(WARNINGS) -Iinclude -x c

ifneq ($(NVCC),)
# nvcc says where its own headers and libraries are.
NVCC_PLAN := $(shell $(NVCC) --dryrun none.cu 2>&1 | grep -E '^#\$$ (INCLUDES|LIBRARIES)=' | tr -d '"')
CUDA_INCLUDE := $(abspath $(patsubst INCLUDES=-I%,%,$(filter INCLUDES=-I%,$(NVCC_PLAN))))
CUDA_LIBDIR := $(abspath $(patsubst -L%,%,$(lastword $(filter -L%,$(NVCC_PLAN)))))
CUDA_LIBS := $(addprefix -L,$(CUDA_LIBDIR)) -lcudart_static -ldl -lrt

# Programs are built for the GPU that is present, else for Hopper. Its tensor cores need sm_90a.
GPU_PRESENT := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -m1 '^[0-9]')
CUDA_ARCH ?= $(if $(filter-out 9.0,$(GPU_PRESENT)),native,sm_90a)
ARCH_FLAGS := $(if $(filter sm_90a,$(CUDA_ARCH)),-gencode=arch=compute_90a$(COMMA)code=sm_90a,-arch=$(CUDA_ARCH))
NVCC_FLAGS = -O2 -Iinclude -Xcompiler -Wall,-Wextra $(if $(WERROR),--Werror=all-warnings -Xcompiler=-Werror)
COMPILE_KERNEL = $(NVCC) $(NVCC_FLAGS) $(ARCH_FLAGS)
LINK_KERNELS = $(NVCC) $(ARCH_FLAGS)
else
COMPILE_KERNEL = $(CC) $(CFLAGS) $(AS_C)
LINK_KERNELS = $(CC) $(CFLAGS) $(LDFLAGS)
endif

# $(call remember,file,variable) is a rule for a file that is out of date if it does not hold the
# variable's value. So a dry run, or a target that compiles nothing, leaves it alone.
remember = $(eval $(call remembering,$(1),$$($(2))))
define remembering
.PHONY: $$(shell echo '$(2)' | cmp -s - $(1) || echo $(1))
$(1):
	@mkdir -p $$(@D); echo '$(2)' >$$@
endef

# Everything is rebuilt when the toolchain changes, and so is a folder that has no dependency files.
SETTINGS := $(BUILD)/settings
SETTINGS_NOW := $(CC) $(CFLAGS) $(NVCC) $(CUDA_ARCH) $(KERNEL_ARCH) $(GPU_PRESENT) -MD
$(call remember,$(SETTINGS),SETTINGS_NOW)

# $(call find,folders,patterns)
find = $(sort $(filter $(2),$(shell find $(1) -type f)))

# cube.h is a system header, which -MMD would leave out.
DEPEND = -MD -MP -MF $@.d
-include $(if $(wildcard $(BUILD)),$(shell find $(BUILD) -name '*.o.d'))

# A recipe that names MAKE itself runs even in a dry run.
SUBMAKE := $(MAKE)

# Starts a recipe of one line. It ends with a count and its time, or with V=1 shows its commands.
THIS_RUN := $(shell date +%s%N)
PROGRESS = mk/progress.sh $(BUILD)/progress $(THIS_RUN) $$began $@ $(SUBMAKE) $(MAKECMDGOALS)
STEP = @mkdir -p $(@D); $(if $(V),set -x,began=$$(date +%s%N); trap '[ $$? != 0 ] || $(PROGRESS)' EXIT);
