#pragma once

#include "CADefines.hpp"
