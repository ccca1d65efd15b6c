#include "base/floats.h"
#include "check.h"

#include <float.h>

static void exp_and_log_are_good_to_a_few_units_in_the_last_place(void) {
    for (int k = -80000; k <= 80000; k++) {
        double x = (float)k / 1000, y = (float)exp(x);
        CHECK_NEAR(1, pl_expf((float)x) / exp(x), 4 * FLT_EPSILON);
        CHECK_NEAR(log(y), pl_logf((float)y), 4 * FLT_EPSILON * fabs(log(y)));
    }
}

int main(void) {
    RUN(exp_and_log_are_good_to_a_few_units_in_the_last_place);
    return 0;
}
