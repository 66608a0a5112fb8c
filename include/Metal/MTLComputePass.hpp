#pragma once

#include "MTLComputeCommandEncoder.hpp"
