// Vectors, matrices and quaternions for the host, under Apple's names. The types are C; the functions need C++17.
#pragma once

#include "matrix_types.h"
#include "vector_types.h"

#ifdef __cplusplus
#include "common.h"
#include "conversion.h"
#include "geometry.h"
#include "logic.h"
#include "math.h"
#include "matrix.h"
#include "quaternion.h"
#include "vector_make.h"
#endif
