/* Tunes a kernel with one right config, and prints where the answer came from. Each release's
 * tuning file holds the answer to this very call, so its kernel and arguments must not change. */
#include "expect.h"
#include "kernels/twice.cu"

static void prepare(cube_tune_row *row, void *context) {
    (void)context;
    row->skip = row->constants[0] == 1;
    row->reference = row->constants[0] == 2;
}

static void report(const cube_tune_report *heard, void *verdicts) {
    ((cube_tune_verdict *)verdicts)[heard->row.constants[0] - 1] = heard->verdict;
}

int main(void) {
    static cube_tune_verdict verdicts[3];
    static cube_tune_options options;
    cube_tune_result best;
    cube_client *client = open_client(NULL);
    const cube_tensor x = counting(client, cube_shape(4));
    const cube_tensor y = zeros(client, CUBE_F32, cube_shape(4));
    options.prepare = prepare;
    options.report = report;
    options.context = verdicts;
    options.seconds = 0.01;
    CUBE_CHECK(cube_tune(client, &best, &options, twice, cube_over(4), x, y));
    if (best.source == CUBE_TUNE_MEASURED)
        EXPECT(verdicts[0] == CUBE_TUNE_SKIPPED && verdicts[1] == CUBE_TUNE_BEST &&
               verdicts[2] == CUBE_TUNE_DISAGREED);
    CUBE_CHECK(cube_launch(client, twice, best.grid, x, y, best.config));
    EXPECT_VALUES(client, y, 2, 4, 6, 8);
    puts(best.source == CUBE_TUNE_FROM_FILE ? "from the file" : "measured");
    CUBE_CHECK(cube_close(client));
}
