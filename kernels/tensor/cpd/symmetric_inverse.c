// Both methods give a matrix W whose W'W is the inverse.
#include "tensor/cpd/symmetric_inverse.h"

#include "core/cancel.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_SWEEPS = 60 };

static double dot(const double *a, const double *b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

// Sets `lower` to Cholesky's factor, and w to its inverse. False if a pivot is no more than
// `least`.
static bool invert_by_cholesky(size_t n, double least, const double *matrix, double *lower,
                               double *w) {
  memset(w, 0, n * n * sizeof *w);
  for (size_t i = 0; i < n && !sbl_cancelled(); i++) {
    double *row = lower + i * n;
    for (size_t j = 0; j < i; j++)
      row[j] = (matrix[i * n + j] - dot(row, lower + j * n, j)) / lower[j * n + j];
    double pivot = matrix[i * n + i] - dot(row, row, i);
    if (!(pivot > least)) return false;
    row[i] = sqrt(pivot);
    w[i * n + i] = 1 / row[i];
    for (size_t k = 0; k < i; k++)
      for (size_t j = 0; j <= k; j++)
        w[i * n + j] -= row[k] / row[i] * w[k * n + j];
  }
  return true;
}

static void rotate(double *a, double *b, size_t count, size_t stride, double cosine, double sine) {
  for (size_t i = 0; i < count * stride; i += stride) {
    double first = a[i];
    a[i] = cosine * first - sine * b[i];
    b[i] = sine * first + cosine * b[i];
  }
}

// Jacobi's rotations leave the eigenvalues on the diagonal, and the eigenvectors in the rows of w.
static void invert_by_eigenvalues(size_t n, double least, double negligible, double *a, double *w) {
  for (size_t i = 0; i < n * n; i++)
    w[i] = i / n == i % n;
  bool has_turned = true;
  for (int sweep = 0; has_turned && sweep < MAX_SWEEPS; sweep++) {
    has_turned = false;
    for (size_t p = 0; p < n && !sbl_cancelled(); p++)
      for (size_t q = p + 1; q < n; q++) {
        if (!(fabs(a[p * n + q]) > negligible)) continue;
        double ratio = (a[q * n + q] - a[p * n + p]) / (2 * a[p * n + q]);
        double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(ratio, 1));
        double cosine = 1 / hypot(tangent, 1);
        rotate(a + p, a + q, n, n, cosine, tangent * cosine);
        rotate(a + p * n, a + q * n, n, 1, cosine, tangent * cosine);
        rotate(w + p * n, w + q * n, n, 1, cosine, tangent * cosine);
        has_turned = true;
      }
  }
  for (size_t i = 0; i < n * n; i++) {
    double eigenvalue = a[i / n * (n + 1)];
    w[i] = eigenvalue > least ? w[i] / sqrt(eigenvalue) : 0;
  }
}

// A pivot can be far above the least eigenvalue, so Cholesky's factor is trusted only well clear of
// the limit.
void sbl_symmetric_inverse(size_t n, double epsilon, double *matrix, double *spare,
                           double *inverse) {
  double trace = 0;
  for (size_t i = 0; i < n; i++)
    trace += matrix[i * n + i];
  double *w = spare;
  if (!invert_by_cholesky(n, sqrt(epsilon) * trace / (double)n, matrix, inverse, w))
    invert_by_eigenvalues(n, 16 * epsilon * trace, DBL_EPSILON * trace / (double)n, matrix, w);
  memset(inverse, 0, n * n * sizeof *inverse);
  for (size_t k = 0; k < n && !sbl_cancelled(); k++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++)
        inverse[i * n + j] += w[k * n + i] * w[k * n + j];
}
