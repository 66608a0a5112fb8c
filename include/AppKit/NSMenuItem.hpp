#pragma once

#include "NSMenu.hpp"
