#pragma once

#include "CGColorSpace.h"
#include "CGGeometry.h"
