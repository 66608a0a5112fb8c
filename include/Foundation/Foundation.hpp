// The part of Foundation that Metal programs use. NS_PRIVATE_IMPLEMENTATION may be defined, and has no effect.
#pragma once

#include <dispatch/dispatch.h>

// On a Mac these come with CoreFoundation, or with libc++'s <functional>, and programs rely on that.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfloat>
#include <chrono>
#include <cstdarg>
#include <unordered_map>

#include "NSArray.hpp"
#include "NSDefines.hpp"
#include "NSError.hpp"
#include "NSNotification.hpp"
#include "NSNumber.hpp"
#include "NSObject.hpp"
#include "NSProcessInfo.hpp"
#include "NSSharedPtr.hpp"
#include "NSString.hpp"
#include "NSTypes.hpp"
#include "NSURL.hpp"
