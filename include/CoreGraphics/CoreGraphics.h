#pragma once

#include "CGGeometry.h"
