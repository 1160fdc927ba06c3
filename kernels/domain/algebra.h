// Vectors and symmetric matrices of three dimensions. No result's rounding depends on the order of the axes.
#pragma once

#include "device/portable.h"

#define THALWEG_AXES(axis) THALWEG_UNROLL for (u32 axis = 0; axis < 3; ++axis)

namespace thalweg {

template <class Real>
THALWEG_FN Real magnitude(Real number) {
  return greater(number, -number);
}

template <class Real>
struct Vector {
  Real parts[3] = {};

  THALWEG_FN Real& operator[](u32 axis) { return parts[axis]; }
  THALWEG_FN Real operator[](u32 axis) const { return parts[axis]; }
  THALWEG_FN Vector operator+(const Vector& v) const { return {{parts[0] + v[0], parts[1] + v[1], parts[2] + v[2]}}; }
  THALWEG_FN Vector operator-(const Vector& v) const { return {{parts[0] - v[0], parts[1] - v[1], parts[2] - v[2]}}; }
  THALWEG_FN Vector operator*(Real factor) const { return {{parts[0] * factor, parts[1] * factor, parts[2] * factor}}; }
  THALWEG_FN Real largest() const {
    return greater(magnitude(parts[0]), greater(magnitude(parts[1]), magnitude(parts[2])));
  }

  template <class Other>
  THALWEG_FN Vector<Other> as() const {
    return {{Other(parts[0]), Other(parts[1]), Other(parts[2])}};
  }
};

// This one sums over x, y and z in order.
template <class Real>
THALWEG_FN Real dot(const Vector<Real>& first, const Vector<Real>& second) {
  return first[0] * second[0] + first[1] * second[1] + first[2] * second[2];
}

THALWEG_FN double length_of(const Vector<double>& vector) { return __builtin_sqrt(dot(vector, vector)); }

template <class Span>
THALWEG_FN Vector<double> point_in(const Span& points, u64 point) {
  return {{points[3 * point], points[3 * point + 1], points[3 * point + 2]}};
}

THALWEG_FN void store_point(const Out<double>& points, u64 point, const Vector<double>& place) {
  THALWEG_AXES(axis) points[3 * point + axis] = place[axis];
}

template <class Real>
struct Symmetric {
  // The diagonal; and for each axis, the entry that joins the other two.
  Vector<Real> along, across;

  // With those of the identity for the rows and columns of all other axes.
  THALWEG_FN Symmetric within(u32 axes) const {
    Symmetric part;
    THALWEG_AXES(n) {
      part.along[n] = axes >> n & 1 ? along[n] : 1;
      part.across[n] = (axes | 1 << n) == 7 ? across[n] : 0;
    }
    return part;
  }

  // The inverse, times the determinant.
  THALWEG_FN Symmetric adjugate() const {
    Symmetric result;
    THALWEG_AXES(n) {
      const u32 p = (n + 1) % 3, q = (n + 2) % 3;
      result.along[n] = along[p] * along[q] - across[n] * across[n];
      result.across[n] = across[p] * across[q] - along[n] * across[n];
    }
    return result;
  }

  THALWEG_FN Vector<Real> operator*(const Vector<Real>& vector) const {
    Vector<Real> result;
    THALWEG_AXES(n) {
      const u32 p = (n + 1) % 3, q = (n + 2) % 3;
      result[n] = along[n] * vector[n] + (across[q] * vector[p] + across[p] * vector[q]);
    }
    return result;
  }

  // This one expands along x.
  THALWEG_FN Real determinant() const {
    const Symmetric cofactors = adjugate();
    return along[0] * cofactors.along[0] + across[2] * cofactors.across[2] + across[1] * cofactors.across[1];
  }
};

}  // namespace thalweg
