#pragma once

#include "CAMetalLayer.hpp"
