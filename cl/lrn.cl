// lib/lrn_formula.cl has the formula, and the ways of splitting the work.
enum { X, Y };
#define BACKWARD 0
#define GRADIENT X
#define MAIN_OUTPUT Y
#include "lib/lrn_formula.cl"
