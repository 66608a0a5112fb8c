// The part of Foundation that Metal programs use. NS_PRIVATE_IMPLEMENTATION may be defined, and has no effect.
#pragma once

#include <dispatch/dispatch.h>

#include "NSArray.hpp"
#include "NSDefines.hpp"
#include "NSError.hpp"
#include "NSNotification.hpp"
#include "NSNumber.hpp"
#include "NSObject.hpp"
#include "NSSharedPtr.hpp"
#include "NSString.hpp"
#include "NSTypes.hpp"
#include "NSURL.hpp"
