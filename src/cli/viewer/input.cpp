#include "cli/viewer/input.h"

#include <imgui.h>

#include <AppKit/AppKit.hpp>

namespace gnomon::viewer {
namespace {

constexpr std::pair<ImGuiKey, Key> kEditingKeys[] = {
    {ImGuiKey_Tab, kKeyTab},
    {ImGuiKey_LeftArrow, kKeyLeft},
    {ImGuiKey_RightArrow, kKeyRight},
    {ImGuiKey_Home, kKeyHome},
    {ImGuiKey_End, kKeyEnd},
    {ImGuiKey_Delete, kKeyDelete},
    {ImGuiKey_Backspace, kKeyBackspace},
    {ImGuiKey_Space, kKeySpace},
    {ImGuiKey_Enter, kKeyReturn},
    {ImGuiKey_KeyPadEnter, kKeyEnter},
    {ImGuiKey_Escape, kKeyEscape},
    {ImGuiKey_A, kKeyA},
    {ImGuiKey_C, kKeyC},
    {ImGuiKey_V, kKeyV},
    {ImGuiKey_X, kKeyX},
    {ImGuiKey_Y, kKeyY},
    {ImGuiKey_Z, kKeyZ},
};

template <class... Types>
bool isAny(const NS::Event& event, Types... types) {
  return ((event.type() == types) || ...);
}

bool pressesButton(const NS::Event& event) {
  return isAny(event, NS::EventTypeLeftMouseDown, NS::EventTypeRightMouseDown, NS::EventTypeOtherMouseDown);
}
bool releasesButton(const NS::Event& event) {
  return isAny(event, NS::EventTypeLeftMouseUp, NS::EventTypeRightMouseUp, NS::EventTypeOtherMouseUp);
}

bool needsOwnFrame(const NS::Event& event) {
  return pressesButton(event) || releasesButton(event) ||
         (isAny(event, NS::EventTypeKeyDown, NS::EventTypeKeyUp, NS::EventTypeFlagsChanged) && !event.isARepeat());
}

void apply(const NS::Event& event, double windowHeight) {
  ImGuiIO& io = ImGui::GetIO();
  io.MousePos = ImVec2(event.locationInWindow().x, windowHeight - event.locationInWindow().y);
  io.KeyCtrl = event.modifierFlags() & NS::EventModifierFlagControl;
  io.KeyShift = event.modifierFlags() & NS::EventModifierFlagShift;
  io.KeyAlt = event.modifierFlags() & NS::EventModifierFlagOption;
  if ((pressesButton(event) || releasesButton(event)) && event.buttonNumber() < ImGuiMouseButton_COUNT) {
    io.MouseDown[event.buttonNumber()] = pressesButton(event);
  }
  if (event.type() == NS::EventTypeScrollWheel) io.MouseWheel += event.scrollingDeltaY();
  if (isAny(event, NS::EventTypeKeyDown, NS::EventTypeKeyUp) && event.keyCode() < std::size(io.KeysDown)) {
    io.KeysDown[event.keyCode()] = event.type() == NS::EventTypeKeyDown;
  }
  // Only numbers are ever typed.
  if (event.type() == NS::EventTypeKeyDown && event.characters()->length() == 1) {
    if (const NS::unichar typed = event.characters()->character(0); typed >= ' ' && typed <= '~')
      io.AddInputCharacter(typed);
  }
}

}  // namespace

Input::Input()
    : monitor_(NS::Event::addLocalMonitorForEventsMatchingMask(NS::EventMaskAny, [this](NS::Event* event) {
        events_.push_back({NS::RetainPtr(event), event->window()->frame().size.height});
        event->window()->contentView()->setNeedsDisplay(true);
        return event;
      })) {
  for (const auto& [meaning, key] : kEditingKeys) ImGui::GetIO().KeyMap[meaning] = key;
}

Input::~Input() { NS::Event::removeMonitor(monitor_); }

void Input::feed() {
  for (bool first = true; pending(); first = false) {
    const bool alone = needsOwnFrame(*events_.front().event.get());
    if (alone && !first) return;
    apply(*events_.front().event.get(), events_.front().windowHeight);
    events_.pop_front();
    if (alone) return;
  }
}

}  // namespace gnomon::viewer
