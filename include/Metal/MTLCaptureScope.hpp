#pragma once

#include "MTLCaptureManager.hpp"
