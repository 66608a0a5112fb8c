#pragma once

#include "NSDefines.hpp"
