#pragma once

#include "NSURL.hpp"
