#pragma once

#include "MTLTypes.hpp"
