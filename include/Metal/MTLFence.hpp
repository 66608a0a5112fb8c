#pragma once

#include "MTLEvent.hpp"
