#pragma once

#include "NSArray.hpp"
