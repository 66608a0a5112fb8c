// Keyboard and mouse input.
#pragma once

#include <CoreGraphics/CGGeometry.h>

#include <Foundation/Foundation.hpp>

namespace NS {

class Window;

enum EventType : UInteger {
  EventTypeLeftMouseDown = 1,
  EventTypeLeftMouseUp = 2,
  EventTypeRightMouseDown = 3,
  EventTypeRightMouseUp = 4,
  EventTypeMouseMoved = 5,
  EventTypeLeftMouseDragged = 6,
  EventTypeRightMouseDragged = 7,
  EventTypeKeyDown = 10,
  EventTypeKeyUp = 11,
  EventTypeFlagsChanged = 12,
  EventTypeScrollWheel = 22,
  EventTypeOtherMouseDown = 25,
  EventTypeOtherMouseUp = 26,
  EventTypeOtherMouseDragged = 27,
};

using EventMask = unsigned long long;
constexpr EventMask EventMaskAny = ~EventMask{0};
constexpr EventMask EventMaskFromType(EventType type) { return EventMask{1} << type; }

using EventModifierFlags = UInteger;
using KeyEquivalentModifierMask = EventModifierFlags;
enum : EventModifierFlags {
  EventModifierFlagCapsLock = 1 << 16,
  EventModifierFlagShift = 1 << 17,
  EventModifierFlagControl = 1 << 18,
  EventModifierFlagOption = 1 << 19,
  EventModifierFlagCommand = 1 << 20,
  EventModifierFlagNumericPad = 1 << 21,
  EventModifierFlagHelp = 1 << 22,
  EventModifierFlagFunction = 1 << 23,
  EventModifierFlagDeviceIndependentFlagsMask = 0xffff0000UL,
};

class Event : public Allocating<Event> {
 public:
  // The handler sees each event before the menus do, and returns it, or null to swallow it.
  using Handler = std::function<Event*(Event*)>;
  static Object* addLocalMonitorForEventsMatchingMask(EventMask mask, const Handler& handler);
  static void removeMonitor(Object* monitor);

  GNOMON_PROPERTY(EventType, type, setType, EventTypeMouseMoved);
  GNOMON_PROPERTY(Window*, window, setWindow, nullptr);
  GNOMON_PROPERTY(EventModifierFlags, modifierFlags, setModifierFlags, 0);
  // From the bottom left.
  GNOMON_PROPERTY(CGPoint, locationInWindow, setLocationInWindow, {});
  GNOMON_PROPERTY(Integer, buttonNumber, setButtonNumber, 0);
  // The mouse's way to the right and down, or the wheel's in lines to the left and up.
  GNOMON_PROPERTY(CGFloat, deltaX, setDeltaX, 0);
  GNOMON_PROPERTY(CGFloat, deltaY, setDeltaY, 0);
  CGFloat scrollingDeltaX() const { return deltaX(); }
  CGFloat scrollingDeltaY() const { return deltaY(); }
  // A Mac's code for the key's place on the keyboard.
  GNOMON_PROPERTY(unsigned short, keyCode, setKeyCode, 0);
  GNOMON_PROPERTY(bool, isARepeat, setIsARepeat, false);
  GNOMON_OBJECT_PROPERTY(String, characters, setCharacters);
  GNOMON_OBJECT_PROPERTY(String, charactersIgnoringModifiers, setCharactersIgnoringModifiers);
};

}  // namespace NS
