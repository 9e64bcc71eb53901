/* The cube command. */
#include <cube/client.h>
#include <string.h>

#include "../host/core/backend.h"
#include "demangle.h"
#include "export.h"
#include "info.h"
#include "inspect.h"

static void print_usage(FILE *to) {
    (void)fprintf(
        to,
        "Usage: cube COMMAND\n"
        "\n"
        "Commands:\n"
        "  info [DEVICE]   describe the CPU and GPUs, or one of: %s\n"
        "  demangle [--json | --canonical] [SYMBOL...]\n"
        "                  print the signatures of symbols, or of those on standard input\n"
        "  export FILE.cu --arch sm_NN -o FILE.cubin [OPTION...]\n"
        "                  build a module, also for --arch cpu, sim, spirv or ptx;\n"
        "                  these options may be repeated:\n"
        "    --kernel NAME      only this kernel\n"
        "    --types f16,f32    only these types; write a pair as i8:i32\n"
        "    --config 64,128    only this row of CUBE_CONFIGS\n"
        "    --promise LIST     a signature, such as align=16,x.extent0%%8,y.stride1=1 or none\n"
        "    -I DIR, -D MACRO   for the compiler, which is $NVCC or nvcc\n"
        "  embed FILE.cu -o FILE.opencl.c [--arch spirv,ptx] [-I DIR] [-D MACRO]\n"
        "                  write a C file that gives the file's kernels their OpenCL code\n"
        "    --depfile FILE     also write a rule for make, of the files that it read\n"
        "  inspect FILE.cubin\n"
        "                  list a module's kernels and signatures\n"
        "  --version       print the version\n"
        "  --help          print this text\n",
        cube__device_names().chars);
}

enum { EXIT_USAGE = 2 };

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0) {
            print_usage(stdout);
            return EXIT_SUCCESS;
        }
    }
    if (count == 2 && strcmp(arguments[1], "--version") == 0) {
        printf("cube %s\n", cube_version());
        return EXIT_SUCCESS;
    }
    if (count >= 2 && strcmp(arguments[1], "info") == 0)
        return info_command(count - 2, arguments + 2);
    if (count >= 2 && strcmp(arguments[1], "demangle") == 0)
        return demangle_command(count - 2, arguments + 2);
    if (count >= 2 && (strcmp(arguments[1], "export") == 0 || strcmp(arguments[1], "embed") == 0))
        return export_command(arguments[1], count - 2, arguments + 2);
    if (count >= 2 && strcmp(arguments[1], "inspect") == 0)
        return inspect_command(count - 2, arguments + 2);
    if (count >= 2)
        (void)fprintf(stderr, "cube: there is no command '%s'\n", arguments[1]);
    print_usage(stderr);
    return EXIT_USAGE;
}
