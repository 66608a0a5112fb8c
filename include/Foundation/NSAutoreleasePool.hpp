#pragma once

#include "NSObject.hpp"
