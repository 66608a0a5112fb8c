#pragma once

#include "MTLLibrary.hpp"
