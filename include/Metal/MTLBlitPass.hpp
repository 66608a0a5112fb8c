#pragma once

#include "MTLBlitCommandEncoder.hpp"
