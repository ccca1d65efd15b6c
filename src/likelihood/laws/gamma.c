/* The logarithm of a gamma variable of mean 1 and shape k = exp(q): a generalized gamma over sqrt(k). */
#include "base/sizes.h"
#include "likelihood/law.h"

enum { BLOCK = 256 };

static void rescale(pl_log_function *function, size_t n, const double *u, double log_k, pl_log_terms terms) {
    double scale = exp(log_k / 2), q = 1 / scale, z[BLOCK];
    for (size_t done = 0; done < n; done += BLOCK) {
        size_t count = pl_smaller(BLOCK, n - done);
        for (size_t i = 0; i < count; i++)
            z[i] = scale * u[done + i];
        function(count, z, &q, (pl_log_terms){terms.value + done, terms.first + done, terms.second + done});
    }
    for (size_t i = 0; i < n; i++) {
        terms.first[i] *= scale;
        terms.second[i] *= scale * scale;
    }
}

static void density(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    rescale(pl_law_gengamma.density, n, u, *parameter, terms);
    for (size_t i = 0; i < n; i++)
        terms.value[i] += *parameter / 2;
}

static void survival(size_t n, const double *u, const double *parameter, pl_log_terms terms) {
    rescale(pl_law_gengamma.survival, n, u, *parameter, terms);
}

const pl_law pl_law_gamma = {
    density, survival, .sd = 1.2825, .parameters = 1, .parameter = {{"q", 12}}, .simpler = {{&pl_law_extreme, {0}}}};
