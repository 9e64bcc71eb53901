/* The ways that cuBLAS has to run a matmul. It is column-major, so it computes the transposed
 * result, with b first. Sums are as exact as cube's: no TF32, and no fast accumulation of fp8. */
#include <cublasLt.h>
#include <cublas_v2.h>

#include "gpu.h"

/* The workspace that cuBLAS asks for on Hopper. */
static const size_t workspace_bytes = 32 << 20;

static cublasHandle_t blas;
static void *workspace;

static struct {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t out, a, b;
    cublasLtMatmulHeuristicResult_t offers[MOST_VARIANTS - 1];
} plan;

static void check_blas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "cuBLAS failed: %s\n", cublasGetStatusString(status));
        exit(EXIT_FAILURE);
    }
}

void open_blas(void) {
    if (!blas) {
        int version;
        check_blas(cublasCreate(&blas));
        check_blas(cublasGetVersion(blas, &version));
        fact("cuBLAS", "%d.%d.%d", version / 10000, version / 100 % 100, version % 100);
    }
    workspace = address_of(empty_tensor(CUBE_U8, workspace_bytes));
    check_blas(cublasSetStream(blas, stream()));
    check_blas(cublasSetWorkspace(blas, workspace, workspace_bytes));
}

static cudaDataType type_of(cube_tensor matrix) {
    return matrix.dtype == CUBE_BF16   ? CUDA_R_16BF
           : matrix.dtype == CUBE_E4M3 ? CUDA_R_8F_E4M3
           : matrix.dtype == CUBE_I8   ? CUDA_R_8I
           : matrix.dtype == CUBE_I32  ? CUDA_R_32I
           : matrix.dtype == CUBE_F32  ? CUDA_R_32F
                                       : CUDA_R_64F;
}

static cublasOperation_t form_of(cube_tensor matrix) {
    return matrix.strides[1] == 1 ? CUBLAS_OP_N : CUBLAS_OP_T;
}

static int pitch_of(cube_tensor matrix) {
    return (int)matrix.strides[form_of(matrix) == CUBLAS_OP_T];
}

struct sum_type {
    cublasComputeType_t compute;
    cudaDataType scale;
    const void *one;
};

static sum_type sums_of(cube_tensor out) {
    static const i32 whole = 1;
    static const f32 single = 1;
    static const f64 wide = 1;
    return out.dtype == CUBE_I32   ? sum_type{CUBLAS_COMPUTE_32I, CUDA_R_32I, &whole}
           : out.dtype == CUBE_F64 ? sum_type{CUBLAS_COMPUTE_64F, CUDA_R_64F, &wide}
                                   : sum_type{CUBLAS_COMPUTE_32F, CUDA_R_32F, &single};
}

static void describe(cublasLtMatrixLayout_t *layout, cube_tensor matrix) {
    const bool transposed = form_of(matrix) == CUBLAS_OP_T;
    if (*layout)
        check_blas(cublasLtMatrixLayoutDestroy(*layout));
    check_blas(cublasLtMatrixLayoutCreate(layout, type_of(matrix), matrix.shape[!transposed],
                                          matrix.shape[transposed], pitch_of(matrix)));
}

static void set_form(cublasLtMatmulDescAttributes_t operand, cublasOperation_t form) {
    check_blas(cublasLtMatmulDescSetAttribute(plan.operation, operand, &form, sizeof form));
}

size_t plan_blas(const matmul_operands *operands) {
    const sum_type sums = sums_of(operands->out);
    if (plan.operation)
        check_blas(cublasLtMatmulDescDestroy(plan.operation));
    check_blas(cublasLtMatmulDescCreate(&plan.operation, sums.compute, sums.scale));
    set_form(CUBLASLT_MATMUL_DESC_TRANSA, form_of(operands->b));
    set_form(CUBLASLT_MATMUL_DESC_TRANSB, form_of(operands->a));
    describe(&plan.out, operands->out);
    describe(&plan.a, operands->a);
    describe(&plan.b, operands->b);

    cublasLtMatmulPreference_t wishes;
    int found = 0;
    check_blas(cublasLtMatmulPreferenceCreate(&wishes));
    check_blas(cublasLtMatmulPreferenceSetAttribute(wishes,
                                                    CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                    &workspace_bytes, sizeof workspace_bytes));
    check_blas(cublasLtMatmulAlgoGetHeuristic((cublasLtHandle_t)blas, plan.operation, plan.b,
                                              plan.a, plan.out, plan.out, wishes, MOST_VARIANTS - 1,
                                              plan.offers, &found));
    check_blas(found ? cublasLtMatmulPreferenceDestroy(wishes) : CUBLAS_STATUS_NOT_SUPPORTED);
    return 1 + (size_t)found;
}

bool blas_matmul(size_t way, const matmul_operands *operands) {
    static const u64 zero = 0;
    const cube_tensor out = operands->out, a = operands->a, b = operands->b;
    const sum_type sums = sums_of(out);
    if (way == 0)
        return cublasGemmEx(blas, form_of(b), form_of(a), (int)out.shape[1], (int)out.shape[0],
                            (int)a.shape[1], sums.one, address_of(b), type_of(b), pitch_of(b),
                            address_of(a), type_of(a), pitch_of(a), &zero, address_of(out),
                            type_of(out), pitch_of(out), sums.compute,
                            CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
    return cublasLtMatmul((cublasLtHandle_t)blas, plan.operation, sums.one, address_of(b), plan.b,
                          address_of(a), plan.a, &zero, address_of(out), plan.out, address_of(out),
                          plan.out, &plan.offers[way - 1].algo, workspace, workspace_bytes,
                          stream()) == CUBLAS_STATUS_SUCCESS;
}
