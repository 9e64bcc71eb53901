# make python lays the Python package out in build/package, where pip's hook and the examples find it.

PACKAGE := $(BUILD)/package/cube
PACKAGE_READY := $(BUILD)/package/ready
WITH_PACKAGE = PYTHONPATH='$(BUILD)/package'$${PYTHONPATH:+:$$PYTHONPATH}
GLUE_OBJECTS := $(patsubst %,$(BUILD)/package/objects/%.o,$(wildcard python/native/*.c) $(filter %.c,$(KERNEL_SOURCES)))

$(BUILD)/package/objects/%.o: % $(SETTINGS)
	$(STEP) $(CCACHE) $(CC) $(CFLAGS) $(DEPEND) $(AS_C) -fPIC -fvisibility=hidden \
	    $(if $(filter kernels/%,$<),-include python/native/on_demand.h) -c $< -o $@

$(PACKAGE_READY): $(GLUE_OBJECTS) $(LIBCUBE:.a=.so) $(wildcard python/cube/*) $(KERNEL_FILES)
	$(STEP) rm -rf $(PACKAGE) && mkdir -p $(PACKAGE) && \
	    cp python/cube/*.py python/cube/py.typed $(BUILD)/lib/libcube.so.$(MAJOR) $(PACKAGE) && \
	    cp --parents $(KERNEL_FILES) $(PACKAGE) && \
	    $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-Bsymbolic,-rpath,'$$ORIGIN' $(GLUE_OBJECTS) \
	        -L$(BUILD)/lib -lcube -lm -o $(PACKAGE)/libcube-python.so && touch $@

.PHONY: python
python: $(PACKAGE_READY)
