// The application, its windows, menus and events. Call all of it from the main thread.
#pragma once

#include "NSApplication.hpp"
#include "NSEvent.hpp"
#include "NSMenu.hpp"
#include "NSWindow.hpp"
