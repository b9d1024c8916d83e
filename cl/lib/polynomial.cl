// Horner's rule, for up to 17 coefficients, of which the constant term is the first.
#include "lib/floats.cl"

INLINE floats polynomial(floats x, constant float *coefficients, int count) {
    floats sum = coefficients[count - 1];
    UNROLL
    for (int i = 15; i >= 0; i--)
        if (i < count - 1)
            sum = sum * x + coefficients[i];
    return sum;
}
#define POLYNOMIAL(x, coefficients)                                                                \
    polynomial(x, coefficients, sizeof(coefficients) / sizeof(float))
