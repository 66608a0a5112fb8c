#pragma once

#include "NSApplication.hpp"
