#pragma once

#include "MTLCommandBuffer.hpp"
