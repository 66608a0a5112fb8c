#pragma once

#include "MTLRenderCommandEncoder.hpp"
